// npuclassdecode turns a classifier's output into the frame's best classes.
//
//   ... ! npuinfer model=resnet.onnx labels=imagenet.txt ! npuclassdecode top-k=3 ! ...

#include "decoders/vector_decoders.h"
#include "base/decoder.h"
#include "base/properties.h"

namespace npu::gst {

namespace {

class ClassDecode : public Decoder {
public:
    using Decoder::Decoder;

    Settings<ClassSettings> settings;

private:
    Results decode(const Outputs& outputs) override {
        Results results;
        results.classes = decode_classes(outputs, *settings.snapshot());
        return results;
    }
};

const ElementType& class_decode_type() {
    using S = ClassSettings;
    const Properties<ClassDecode> add(kAtOnce);
    static const ElementType type{
        "npuclassdecode",
        "GstNpuClassDecode",
        "NPU class decoder",
        "Filter/Analyzer/Video",
        "Turns the output of a classifier into its best classes",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<ClassDecode>,
        {
            add.integer("top-k", &S::top_k, 1, kMaxClasses, "The most classes to report"),
            add.fraction("score-threshold", &S::score_threshold, "The least score of a class"),
        }};
    return type;
}

const Listed kListed(class_decode_type);

} // namespace

} // namespace npu::gst
