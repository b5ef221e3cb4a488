// npudetect is npupreprocess ! npuinfer ! npudecode, with the properties of all three.
//
//   ... ! npudetect model=yolox_nano.onnx score-threshold=0.4 ! npuoverlay ! ...

#include <array>

#include "base/video.h"
#include "elements/detect_parts.h"

namespace npu::gst {

namespace {

constexpr std::array kParts{preprocess_type, infer_type, decode_type};

class Detect : public Element {
public:
    explicit Detect(GstElement* element) : Element(element) {
        for (size_t index = 0; index < kParts.size(); ++index) {
            const char* name = kParts[index]().name;
            parts_[index] = gst_element_factory_make(name, name);
            gst_bin_add(GST_BIN(element), parts_[index]);
            if (index > 0)
                gst_element_link(parts_[index - 1], parts_[index]);
        }
        expose(parts_.front(), "sink");
        expose(parts_.back(), "src");
        // npuinfer loads when it is notified, and must see all that one g_object_set() sets here.
        g_signal_connect(element, "notify::model", G_CALLBACK(notify_model), parts_[1]);
    }

    static std::vector<Property> properties() {
        std::vector<Property> all;
        for (size_t index = 0; index < kParts.size(); ++index) {
            const auto part = [index](Element& self) {
                return G_OBJECT(static_cast<Detect&>(self).parts_[index]);
            };
            for (const Property& property : kParts[index]().properties)
                all.push_back({property.make_spec,
                               [part](Element& self, const GParamSpec* spec, const GValue* value) {
                                   g_object_set_property(part(self), spec->name, value);
                               },
                               [part](Element& self, const GParamSpec* spec, GValue* value) {
                                   g_object_get_property(part(self), spec->name, value);
                               }});
        }
        return all;
    }

private:
    static void notify_model(GObject*, GParamSpec*, gpointer infer) {
        g_object_notify(G_OBJECT(infer), "model");
    }

    void expose(GstElement* part, const char* name) {
        const Ref<GstPad> pad(gst_element_get_static_pad(part, name));
        gst_element_add_pad(element(),
                            gst_ghost_pad_new_from_template(
                                name, pad.get(), gst_element_get_pad_template(element(), name)));
    }

    std::array<GstElement*, kParts.size()> parts_{}; ///< The bin owns them.
};

const ElementType& detect_type() {
    static const ElementType type{"npudetect",
                                  "GstNpuDetect",
                                  "NPU object detection",
                                  "Filter/Analyzer/Video",
                                  "Runs a model on each frame, and decodes its outputs",
                                  supported_video_caps,
                                  GST_TYPE_BIN,
                                  nullptr,
                                  create<Detect>,
                                  Detect::properties()};
    return type;
}

const Listed kListed(detect_type);

} // namespace

} // namespace npu::gst
