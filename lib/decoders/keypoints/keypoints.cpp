// The keypoints of the one object that fills the input: as coordinates, as SimCC's two rows of
// bins, or as heat maps.

#include "base/text.h"
#include "decoders/common/pixel_map.h"
#include "decoders/common/shapes.h"
#include "decoders/common/shared_keys.h"
#include "decoders/common/vectors.h"
#include "decoders/registry.h"
#include "model/frame_outputs.h"

namespace npu {

namespace {

constexpr char kRegression[] = "keypoints";
constexpr char kSimcc[] = "simcc";
constexpr char kHeatMaps[] = "heatmaps";
constexpr int64_t kLeastPoints = 4;

constexpr Key kPointOrder = Key::choice("point-order", "pairs|x-first",
                                        "Whether a list of keypoints has all its x before its y");

/// Gives them in pixels of the input.
using ReadPoints = std::function<std::vector<Keypoint>(const Outputs&)>;

class KeypointDecoder : public Decoder {
public:
    explicit KeypointDecoder(ReadPoints read) : read_(std::move(read)) {}

    Results decode(const Outputs& outputs, const DecodeOptions& /*options*/) override {
        Results results;
        Object& object = results.objects.emplace_back();
        object.box = to_box(outputs.placement.source);
        object.keypoints = read_(outputs);
        for (Keypoint& point : object.keypoints) {
            point = {outputs.to_frame(point.at), std::clamp(point.score, 0.F, 1.F)};
            object.score += point.score / object.keypoints.size();
        }
        object.score = std::min(object.score, 1.F);
        return results;
    }

private:
    ReadPoints read_;
};

Fit fit_of(Fit::Rank rank, const char* family, ReadPoints read) {
    Fit fit{rank};
    fit.class_count = 1;
    fit.labels = {"keypoints"};
    fit.selects_objects = fit.describes_input = true;
    fit.settings.set(kFamily.name, family, Source::Shapes);
    fit.create = [read = std::move(read)] { return std::make_unique<KeypointDecoder>(read); };
    return fit;
}

std::optional<size_t> output_called(const ModelFacts& model, const char* start) {
    for (size_t index = 0; index < model.outputs.size(); ++index) {
        if (starts_with(model.outputs[index].name, start) && model.outputs[index].is_vector())
            return index;
    }
    return std::nullopt;
}

/// One list, or the outputs x_pred and y_pred with perhaps a logit in score.
Fit fit_regression(const ModelFacts& model) {
    const auto xs = output_called(model, "x_pred");
    const auto ys = output_called(model, "y_pred");
    const auto score = output_called(model, "score");
    const auto size_of_output = [&](size_t index) { return model.outputs[index].element_count(); };
    const bool is_split = xs && ys && size_of_output(*xs) == size_of_output(*ys);
    if (!is_split &&
        (model.outputs.size() != 1 || size_of_output(0) < 2 || size_of_output(0) % 2 != 0))
        return {};
    const bool has_x_first = is_split || model.settings.text(kPointOrder.name) == "x-first";
    const bool is_in_pixels = model.settings.text(kCoordinates.name) == "pixels";
    const Size unit = is_in_pixels ? Size{1, 1} : model.input_size;

    const auto read = [=, path = model.path](const Outputs& outputs) {
        std::vector<float> values = values_of(outputs.tensors[is_split ? *xs : 0], path);
        for (const float y :
             is_split ? values_of(outputs.tensors[*ys], path) : std::vector<float>())
            values.push_back(y);
        const float sureness = is_split && score ? sigmoid(outputs.tensors[*score].at(0)) : 1;
        const size_t count = values.size() / 2;
        std::vector<Keypoint> points(count);
        for (size_t index = 0; index < count; ++index)
            points[index] = {{values[has_x_first ? index : 2 * index] * unit.width,
                              values[has_x_first ? count + index : 2 * index + 1] * unit.height},
                             sureness};
        return points;
    };
    return fit_of(is_split ? Fit::Rank::Evidence : Fit::Rank::OnRequest, kRegression, read);
}

/// The place and the height of the highest of `count` values.
std::pair<int, float> peak_of(const TensorView& tensor, int64_t start, int64_t step, int count) {
    int best = 0;
    with_stored_type(tensor.info->type, [&](auto type) {
        const auto at = [&](int index) {
            return stored_at<decltype(type)>(tensor.data + start + index * step);
        };
        for (int index = 1; index < count; ++index)
            best = at(index) > at(best) ? index : best;
    });
    return {best, tensor.at_byte(start + best * step)};
}

/// [1,K,X] and [1,K,Y], with the same whole number of bins for each pixel.
Fit fit_simcc(const ModelFacts& model) {
    const auto& outputs = model.outputs;
    const auto is_rows = [&](const TensorInfo& rows) {
        return rows.shape.size() >= 3 && rows.shape[1] >= kLeastPoints &&
               rows.shape[1] == outputs[0].shape[1] &&
               rows.element_count() == rows.shape[1] * rows.shape[2];
    };
    if (outputs.size() != 2 || !is_rows(outputs[0]) || !is_rows(outputs[1]))
        return {};
    const auto [width, height] = model.input_size;
    const size_t x = outputs[0].shape[2] * height == outputs[1].shape[2] * width ? 0 : 1;
    const int64_t bins = outputs[x].shape[2] / width;
    if (bins < 1 || outputs[x].shape[2] != bins * width || outputs[1 - x].shape[2] != bins * height)
        return {};

    return fit_of(Fit::Rank::Evidence, kSimcc, [x, bins](const Outputs& given) {
        std::vector<Keypoint> points(given.tensors[0].info->shape[1]);
        for (size_t index = 0; index < points.size(); ++index) {
            const auto peak = [&](size_t output) {
                const TensorInfo& info = *given.tensors[output].info;
                return peak_of(given.tensors[output], index * info.strides[1], info.strides[2],
                               info.shape[2]);
            };
            const auto [column, across] = peak(x);
            const auto [row, down] = peak(1 - x);
            points[index] = {{1.F * column / bins, 1.F * row / bins}, std::min(across, down)};
        }
        return points;
    });
}

/// A quarter of a cell toward the higher neighbour, as the networks' authors do.
Keypoint peak_in(const PixelMap& map, int channel, const Size& input) {
    int x = 0;
    int y = 0;
    float height = -INFINITY;
    for (int row = 0; row < map.size.height; ++row) {
        const auto [column, value] =
            peak_of(map.tensor, map.offset(0, row) + channel * map.channel_stride,
                    map.column_stride, map.size.width);
        if (value > height)
            std::tie(x, y, height) = std::tie(column, row, value);
    }
    const auto lean = [&](int dx, int dy) {
        const bool is_inside =
            x - dx >= 0 && y - dy >= 0 && x + dx < map.size.width && y + dy < map.size.height;
        const float slope =
            is_inside ? map.at(x + dx, y + dy, channel) - map.at(x - dx, y - dy, channel) : 0;
        return slope == 0 ? 0 : std::copysign(0.25F, slope);
    };
    return {{(x + lean(1, 0)) * input.width / map.size.width,
             (y + lean(0, 1)) * input.height / map.size.height},
            height};
}

/// Only on request, since a segmenter's scores have the same shape.
Fit fit_heat_maps(const ModelFacts& model) {
    const bool is_last = model.has_channels_last;
    if (model.outputs.size() != 1 ||
        !PixelMap::of({model.outputs.data()}, model.input_size, is_last))
        return {};
    return fit_of(Fit::Rank::OnRequest, kHeatMaps, [is_last](const Outputs& given) {
        const PixelMap map = PixelMap::of(given.tensors[0], given.input_size, is_last).value();
        std::vector<Keypoint> points(map.channels);
        for (int channel = 0; channel < map.channels; ++channel)
            points[channel] = peak_in(map, channel, given.input_size);
        return points;
    });
}

Fit fit(const ModelFacts& model) {
    constexpr Choice<Fit (*)(const ModelFacts&)> kFamilies[] = {
        {kSimcc, fit_simcc}, {kRegression, fit_regression}, {kHeatMaps, fit_heat_maps}};
    const std::string wanted = model.settings.text(kFamily.name);
    for (const auto& [family, fit_family] : kFamilies) {
        if (Fit fit = wanted.empty() || wanted == family ? fit_family(model) : Fit();
            fit.rank != Fit::Rank::No)
            return fit;
    }
    return Fit::no(concat(
        "That takes a list of coordinates for keypoints, [1,K,X] and [1,K,Y] for ",
        "simcc, or [1,K,H,W] for heatmaps, but the model gives ", shapes_of(model.outputs), "."));
}

} // namespace

const DecoderFactory& keypoints_decoder() {
    static const DecoderFactory factory{kDecoderVersion,
                                        kRegression,
                                        fit,
                                        {kCoordinates, kPointOrder},
                                        {},
                                        {kRegression, kSimcc, kHeatMaps}};
    return factory;
}

} // namespace npu
