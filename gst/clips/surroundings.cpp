#include "clips/surroundings.h"

#include <algorithm>

#include <gst/video/gstvideodecoder.h>

#include "base/graph.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

/// Any other may crop, mask, turn or draw, and the camera's stream would lack that.
bool keeps_picture(GstElement* element) {
    constexpr std::string_view kKnown[] = {
        "capsfilter", "identity",   "multiqueue",        "queue",     "queue2",
        "tee",        "videoscale", "videoconvertscale", "videorate", "videoconvert"};
    const std::string_view name = factory_of(element);
    return GST_IS_BIN(element) || (starts_with(name, "npu") && name != "npuoverlay") ||
           std::count(std::begin(kKnown), std::end(kKnown), name) > 0;
}

/// The elements that frames pass on their way to `input`, nearest first, up to where streams join.
std::vector<Ref<GstElement>> elements_before(Ref<GstPad> input) {
    std::vector<Ref<GstElement>> found;
    while (const Ref<GstPad> output{input ? gst_pad_get_peer(input.get()) : nullptr}) {
        if (Ref<GstElement> owner{gst_pad_get_parent_element(output.get())})
            found.push_back(std::move(owner));
        auto inputs = pads_linked_inside(output.get());
        input = inputs.size() == 1 ? std::move(inputs[0]) : nullptr;
    }
    return found;
}

bool is_set_to_pixelate(const Ref<GstElement>& overlay) {
    char* classes = nullptr;
    g_object_get(overlay.get(), "pixelate", &classes, nullptr);
    return GlibString(classes) != nullptr;
}

} // namespace

GstBin* pipeline_of(GstElement* element) {
    GstObject* outer = GST_OBJECT_PARENT(element);
    while (outer && GST_OBJECT_PARENT(outer))
        outer = GST_OBJECT_PARENT(outer);
    return GST_BIN(outer);
}

std::vector<Ref<GstElement>> elements_of(GstBin* bin) {
    return collect<GstElement>(bin ? gst_bin_iterate_recurse(bin) : nullptr);
}

Surroundings::Surroundings(GstElement* clips) {
    auto before = elements_before(Ref<GstPad>(gst_element_get_static_pad(clips, "sink")));
    for (auto& element : elements_of(pipeline_of(clips))) {
        const bool is_before = std::count(before.begin(), before.end(), element) > 0;
        if (factory_of(element.get()) == "npuoverlay" && !is_before)
            other_overlays_.push_back(std::move(element));
    }
    const auto maker = std::find_if(before.begin(), before.end(), [](const auto& element) {
        return !keeps_picture(element.get());
    });
    if (maker != before.end() && GST_IS_VIDEO_DECODER(maker->get()))
        decoder_ = std::move(*maker);
}

void Surroundings::expect_privacy() const {
    if (std::any_of(other_overlays_.begin(), other_overlays_.end(), is_set_to_pixelate))
        throw Error(Error::Kind::Settings,
                    "An npuoverlay pixelates, but the clips would show what ",
                    "it hides. Put npuclips after it.");
}

} // namespace npu::gst
