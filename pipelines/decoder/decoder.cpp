// A decoder of your own, for the bundled model. Each of its three grids has an output with the
// distances from a cell to the sides of its box, and then one with a logit for each class.

#include <cmath>

#include <npu/decoder.h>

namespace {

class ExampleDecoder : public npu::Decoder {
    npu::Results decode(const npu::Outputs& outputs, const npu::DecodeOptions& options) override {
        npu::Results results;
        for (size_t index = 0; index < outputs.tensors.size(); index += 2) {
            const npu::TensorView& sides = outputs.tensors[index];
            const npu::TensorView& logits = outputs.tensors[index + 1];
            const int64_t columns = logits.info->shape[3];
            const int64_t cells = logits.info->shape[2] * columns;
            const float stride = static_cast<float>(outputs.input_size.width) / columns;

            for (int64_t at = 0; at < logits.info->element_count(); ++at) {
                const float score = 1 / (1 + std::exp(-logits.at(at)));
                if (score < options.least_score())
                    continue;
                const auto [class_id, cell] = std::div(at, cells);
                const auto [row, column] = std::div(cell, columns);
                const float x = (column + 0.5F) * stride;
                const float y = (row + 0.5F) * stride;
                const auto side = [&, cell = cell](int n) {
                    return sides.at(n * cells + cell) * stride;
                };
                const npu::Box box{x - side(0), y - side(1), x + side(2), y + side(3)};

                npu::Object object{{static_cast<int>(class_id), "", score}, outputs.to_frame(box)};
                object.attributes.push_back({"stride", stride});
                results.objects.push_back(object);
            }
        }
        return results; // gst-npu clips, suppresses, sorts and names the objects.
    }
};

npu::Fit fit(const npu::ModelFacts& model) {
    if (model.outputs.size() != 6 || model.outputs[0].name != "boxes8")
        return npu::Fit::no("It takes the six outputs of codes.onnx.");
    npu::Fit fit{npu::Fit::Rank::Evidence};
    fit.class_count = model.outputs[1].shape[1];
    fit.settings.set("mean", "0", npu::Source::Usual);
    fit.settings.set("scale", "1/255", npu::Source::Usual);
    fit.settings.set("resize", "letterbox", npu::Source::Usual);
    fit.create = [] { return std::make_unique<ExampleDecoder>(); };
    return fit;
}

} // namespace

const npu::DecoderFactory* npu_decoder() {
    static const npu::DecoderFactory factory{npu::kDecoderVersion, "example", fit};
    return &factory;
}
