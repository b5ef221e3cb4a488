// npuembeddecode attaches a feature extractor's vector to the frame.
//
//   ... ! npuinfer model=dinov2.onnx ! npuembeddecode normalize=true ! npupublish ! ...

#include "decoders/vector_decoders.h"
#include "base/decoder.h"
#include "base/properties.h"

namespace npu::gst {

namespace {

struct EmbedSettings {
    bool normalize = false;
};

class EmbedDecode : public Decoder {
public:
    using Decoder::Decoder;

    Settings<EmbedSettings> settings;

private:
    Results decode(const Outputs& outputs) override {
        Results results;
        results.embeddings.push_back({decode_embedding(outputs, settings.snapshot()->normalize)});
        return results;
    }
};

const ElementType& embed_decode_type() {
    const Properties<EmbedDecode> add(kAtOnce);
    static const ElementType type{"npuembeddecode",
                                  "GstNpuEmbedDecode",
                                  "NPU embedding decoder",
                                  "Filter/Analyzer/Video",
                                  "Turns the output of a feature extractor into a vector",
                                  any_video_caps,
                                  Filter::parent_type(),
                                  Filter::init_class,
                                  create<EmbedDecode>,
                                  {add.flag("normalize", &EmbedSettings::normalize,
                                            "Whether to scale the vector to a length of 1")}};
    return type;
}

const Listed kListed(embed_decode_type);

} // namespace

} // namespace npu::gst
