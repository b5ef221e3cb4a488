// npusegdecode turns a semantic segmentation model's outputs into a map of classes.
//
//   ... ! npuinfer model=enet.wk ! npusegdecode ! npuoverlay mask-opacity=0.6 ! ...

#include "decoders/segmentation/seg_decoder.h"
#include "base/decoder.h"
#include "base/properties.h"

namespace npu::gst {

namespace {

class SegDecode : public Decoder {
public:
    using Decoder::Decoder;

    Settings<SegSettings> settings;

private:
    void forget() override { decoder_ = SegDecoder(); }

    Results decode(const Outputs& outputs) override {
        Results results;
        results.segmentations.push_back(decoder_.decode(outputs, *settings.snapshot()));
        return results;
    }

    SegDecoder decoder_;
};

const ElementType& seg_decode_type() {
    using S = SegSettings;
    const Properties<SegDecode> add(kAtOnce);
    static const ElementType type{
        "npusegdecode",
        "GstNpuSegDecode",
        "NPU segmentation decoder",
        "Filter/Analyzer/Video",
        "Turns the outputs of a segmentation model into a class for each pixel",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<SegDecode>,
        {
            add.fraction("threshold", &S::threshold,
                         "The least probability of the foreground in a one-channel mask"),
            add.integer("background", &S::background, -1, ClassMap::kMaxClasses - 1,
                        "The class that is not drawn (-1: none)"),
            add.integer("output", &S::output, -1, 255,
                        "The number of the output to read (-1: the one that fits)"),
        }};
    return type;
}

const Listed kListed(seg_decode_type);

} // namespace

} // namespace npu::gst
