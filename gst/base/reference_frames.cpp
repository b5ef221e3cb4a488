#include "base/reference_frames.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/graph.h"
#include "base/handles.h"
#include "base/text.h"

namespace npu::gst {

namespace {

// The video4linux2 plugin installs no header. These are its names.
constexpr const char* kMemoryType = "V4l2Memory";
constexpr const char* kMemoryBehindDmabuf = "GstV4l2Memory";
constexpr const char* kIoMode = "capture-io-mode";
constexpr int kIoModeUserptr = 3;
constexpr int kIoModeDmabufImport = 5;

/// "ELEMENT:pool...", or empty if the memory is not V4L2's.
const char* v4l2_allocator_of(GstBuffer* frame) {
    if (gst_buffer_n_memory(frame) == 0)
        return "";
    GstMemory* memory = gst_buffer_peek_memory(frame, 0);
    static const GQuark behind_dmabuf = g_quark_from_static_string(kMemoryBehindDmabuf);
    if (void* inner = gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), behind_dmabuf))
        memory = static_cast<GstMemory*>(inner);
    return gst_memory_is_type(memory, kMemoryType) ? GST_OBJECT_NAME(memory->allocator) : "";
}

bool is_v4l2_decoder(GstElement* element) {
    return g_object_class_find_property(G_OBJECT_GET_CLASS(element), kIoMode) &&
           std::strstr(gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS), "Decoder");
}

/// Then its frames lie in memory that has no sign of V4L2.
bool decodes_into_borrowed_memory(GstElement* decoder) {
    int mode = 0;
    g_object_get(decoder, kIoMode, &mode, nullptr);
    return mode == kIoModeUserptr || mode == kIoModeDmabufImport;
}

/// Adds the source pads that feed `input`, through bins and selectors.
void add_pads_before(GstPad* input, std::vector<Ref<GstPad>>& pads) {
    Ref<GstPad> peer(gst_pad_get_peer(input));
    if (!peer || std::count(pads.begin(), pads.end(), peer) > 0)
        return;
    const auto inputs = pads_linked_inside(peer.get());
    pads.push_back(std::move(peer));
    for (const auto& earlier : inputs)
        add_pads_before(earlier.get(), pads);
}

bool may_be_reference(const std::string& allocator, GstElement* receiver) {
    std::vector<Ref<GstPad>> pads;
    add_pads_before(Ref<GstPad>(gst_element_get_static_pad(receiver, "sink")).get(), pads);

    // The owner may be out of sight, beyond an appsrc. Then only a camera's name clears it.
    bool is_cleared = allocator.empty() || g_str_has_prefix(allocator.c_str(), "v4l2src");
    for (const auto& pad : pads) {
        const Ref<GstObject> parent(gst_pad_get_parent(pad.get()));
        if (!GST_IS_ELEMENT(parent.get()))
            continue;
        GstElement* element = GST_ELEMENT(parent.get());
        const bool is_owner =
            starts_with(allocator, GST_OBJECT_NAME(element) + std::string(":pool"));
        if (is_v4l2_decoder(element) && (is_owner || decodes_into_borrowed_memory(element)))
            return true;
        is_cleared |= is_owner;
    }
    return !is_cleared;
}

} // namespace

bool ReferenceFrames::may_include(GstBuffer* frame, GstElement* receiver) {
    const char* allocator = v4l2_allocator_of(frame);
    if (!last_ || last_->allocator != allocator)
        last_ = Verdict{allocator, may_be_reference(allocator, receiver)};
    return last_->may_be_reference;
}

} // namespace npu::gst
