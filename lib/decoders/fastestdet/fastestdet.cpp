// FastestDet has one head, at a stride of 16. Each cell holds an objectness, the offset of the
// centre in cells, the size as a share of the input, and a softmax over the classes.

#include "decoders/common/pixel_map.h"
#include "decoders/common/shapes.h"
#include "decoders/common/shared_keys.h"
#include "decoders/registry.h"

namespace npu {

namespace {

constexpr int kStride = 16;
enum Channel { kObjectness, kX, kY, kWidth, kHeight, kFirstClass };

/// A score is the objectness to this power, times the class to the rest of 1.
constexpr float kObjectnessWeight = 0.6F;

/// Those powers lift all scores, so its authors' threshold is high.
constexpr Key kLeastScore = Key::number(kScoreThreshold.name, 0, 1, "0.65", kScoreThreshold.help);

std::optional<PixelMap> head_in(const TensorView& tensor, const Size& input, bool channels_last) {
    const auto map = PixelMap::of(tensor, input, channels_last);
    const Size grid{cells_along(input.width, kStride), cells_along(input.height, kStride)};
    return map && map->size == grid && map->channels > kFirstClass ? map : std::nullopt;
}

/// Whether each cell has a probability, and then classes that add up to 1.
bool has_its_activations(const PixelMap& head) {
    const TensorInfo& info = *head.tensor.info;
    const float step = is_integer(info.type) ? info.quantization.scale : 0;
    const float slack = 0.02F + std::min(step * (head.channels - kFirstClass) / 2, 0.9F);
    for (int y = 0; y < head.size.height; ++y) {
        for (int x = 0; x < head.size.width; ++x) {
            float sum = 0;
            for (int channel = kFirstClass; channel < head.channels; ++channel)
                sum += std::abs(head.at(x, y, channel));
            const float objectness = head.at(x, y, kObjectness);
            if (!(std::abs(sum - 1) <= slack && objectness >= 0 && objectness <= 1 + step))
                return false;
        }
    }
    return true;
}

constexpr char kNoActivations[] =
    "Its values are not FastestDet's, whose classes add up to 1 in each cell. Leave family unset.";

class FastestDetDecoder : public Decoder {
public:
    explicit FastestDetDecoder(const ModelFacts& model)
        : path_(model.path), has_channels_last_(model.has_channels_last) {}

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        const auto head = head_in(outputs.tensors[0], outputs.input_size, has_channels_last_);
        if (!head || (!is_checked_ && !has_its_activations(*head)))
            throw Error(Error::Kind::Model, "Cannot decode ", path_, ". ", kNoActivations);
        is_checked_ = true;

        const float least_objectness = std::pow(options.least_score(), 1 / kObjectnessWeight);
        Results results;
        for (int y = 0; y < head->size.height; ++y) {
            for (int x = 0; x < head->size.width; ++x) {
                if (head->at(x, y, kObjectness) >= least_objectness)
                    results.objects.push_back(object_at(*head, x, y, outputs));
            }
        }
        return results;
    }

private:
    static Object object_at(const PixelMap& head, int x, int y, const Outputs& outputs) {
        const auto value = [&](int channel) { return head.at(x, y, channel); };
        int best = kFirstClass;
        for (int channel = kFirstClass; channel < head.channels; ++channel)
            best = value(channel) > value(best) ? channel : best;
        const float score = std::pow(value(kObjectness), kObjectnessWeight) *
                            std::pow(value(best), 1 - kObjectnessWeight);

        const Size& input = outputs.input_size;
        const Point centre{(x + std::tanh(value(kX))) * input.width / head.size.width,
                           (y + std::tanh(value(kY))) * input.height / head.size.height};
        const Point half{sigmoid(value(kWidth)) * input.width / 2,
                         sigmoid(value(kHeight)) * input.height / 2};
        const Box box{centre.x - half.x, centre.y - half.y, centre.x + half.x, centre.y + half.y};
        return {{best - kFirstClass, "", std::min(score, 1.F)}, outputs.to_frame(box)};
    }

    std::string path_;
    bool has_channels_last_;
    bool is_checked_ = false;
};

Fit fit(const ModelFacts& model) {
    const auto head_of = [&](const TensorView& tensor) {
        return head_in(tensor, model.input_size, model.has_channels_last);
    };
    const auto shape = model.outputs.size() == 1 ? head_of({model.outputs.data()}) : std::nullopt;
    if (!shape)
        return Fit::no(concat("That takes one head [1,5+classes,H/16,W/16], but the model gives ",
                              shapes_of(model.outputs), ". Correct family, or leave it unset."));
    const auto* tried = model.trial();
    if (const auto head = tried ? head_of((*tried)[0]) : shape;
        tried && !(head && has_its_activations(*head)))
        return Fit::no(kNoActivations);

    Fit fit{tried ? Fit::Rank::Evidence : Fit::Rank::OnRequest};
    fit.class_count = shape->channels - kFirstClass;
    fit.settings.set(kFamily.name, fastestdet_decoder().name, Source::Values);
    fit.settings.set(kColorOrder.name, "bgr", Source::Usual);
    fit.settings.set(kMean.name, "0", Source::Usual);
    fit.settings.set(kScale.name, "1/255", Source::Usual);
    fit.settings.set(kResize.name, "stretch", Source::Usual);
    fit.create = [model] { return std::make_unique<FastestDetDecoder>(model); };
    return fit;
}

} // namespace

const DecoderFactory& fastestdet_decoder() {
    static const DecoderFactory factory{
        kDecoderVersion, "fastestdet", fit, {}, object_options(kLeastScore)};
    return factory;
}

} // namespace npu
