#include "model/vitis_priors.h"

#include <algorithm>
#include <cmath>

#include "base/keys.h"

namespace npu::vitis {

namespace {

using prototxt::Field;

/// Of each list in a file. Real ones have six at most, and the shapes are their product.
constexpr size_t kLongestList = 16;

std::vector<float> list_of(const Field& block, const char* name) {
    std::vector<float> values = block.numbers(name);
    values.resize(std::min(values.size(), kLongestList));
    return values;
}

float number_or(const Field& block, const char* name, float otherwise) {
    return block.first(name) ? block.number(name) : otherwise;
}

struct Layer {
    Layer(float columns, float rows, const Point& step, float offset)
        : numbers{columns, rows, step.x, step.y, offset} {}

    void add(float side, float ratio = 1) {
        numbers.insert(numbers.end(), {side * std::sqrt(ratio), side / std::sqrt(ratio)});
    }

    std::vector<float> numbers;
};

Layer caffe_layer(const Field& priors, const Size& input, bool is_tf) {
    const float columns = priors.number("layer_width");
    const float rows = priors.number("layer_height");
    Point step{priors.number("step_width"), priors.number("step_height")};
    if (step.x == 0 || step.y == 0)
        step = {input.width / columns, input.height / rows};
    Layer layer(columns, rows, step, priors.number("offset"));

    const auto least = list_of(priors, "min_sizes");
    const auto largest = list_of(priors, "max_sizes");
    const auto ratios = list_of(priors, "aspect_ratios");
    const bool flips = priors.flag("flip");
    for (size_t index = 0; index < least.size(); ++index) {
        const float side = least[index];
        if (index < largest.size() && is_tf)
            layer.add(largest[index]);
        layer.add(side);
        if (index < largest.size() && !is_tf)
            layer.add(std::sqrt(side * largest[index]));
        for (const float ratio : ratios) {
            layer.add(side, ratio);
            if (flips && !is_tf)
                layer.add(side, 1 / ratio);
        }
        for (const float ratio : flips&& is_tf ? ratios : std::vector<float>())
            layer.add(side, 1 / ratio);
    }
    return layer;
}

/// Sizes grow evenly from layer to layer, as shares of the input's shorter side.
void add_ssd_shapes(const Field& config, size_t index, size_t count, float unit, Layer& layer) {
    const auto side = [&](size_t at) {
        const float least = number_or(config, "min_scale", 0.2F);
        const float most = number_or(config, "max_scale", 0.95F);
        return unit *
               (at < count ? least + (most - least) * at / std::max<size_t>(count - 1, 1) : 1);
    };
    const char* reduces = "reduce_boxes_in_lowest_layer";
    if (index == 0 && (!config.first(reduces) || config.flag(reduces))) {
        layer.add(0.1F * unit);
        layer.add(side(0), 2);
        layer.add(side(0), 0.5F);
        return;
    }
    for (const float ratio : list_of(config, "aspect_ratios"))
        layer.add(side(index), ratio);
    if (const float ratio = number_or(config, "interpolated_scale_aspect_ratio", 1); ratio > 0)
        layer.add(std::sqrt(side(index) * side(index + 1)), ratio);
}

/// Sizes double from layer to layer, with some steps between.
void add_pyramid_shapes(const Field& config, float stride, Layer& layer) {
    const int steps = std::clamp<float>(number_or(config, "scales_per_octave", 2), 0, kLongestList);
    const float side = number_or(config, "anchor_scale", 4) * stride;
    for (const float ratio : list_of(config, "aspect_ratios")) {
        for (int step = 0; step < steps; ++step)
            layer.add(side * std::exp2(1.F * step / steps), ratio);
    }
}

} // namespace

std::string caffe_priors(const Field& block, const Size& input, bool is_tf) {
    std::vector<std::string> layers;
    for (const Field* priors : block.all("prior_box_param")) {
        if (layers.size() < kLongestList)
            layers.push_back(concat(priors->flag("clip") ? "clip " : "",
                                    numbers_text(caffe_layer(*priors, input, is_tf).numbers)));
    }
    return join(layers, ";");
}

std::string tensorflow_priors(const Field& generator, const std::vector<float>& grids,
                              const Size& input) {
    const Field* ssd = generator.first("ssd_anchor_generator");
    const Field* pyramid = generator.first("multiscale_anchor_generator");
    const size_t count = ssd || pyramid ? std::min(grids.size() / 2, kLongestList) : 0;
    std::vector<std::string> layers;
    for (size_t index = 0; index < count; ++index) {
        const float rows = grids[2 * index];
        const float columns = grids[2 * index + 1];
        const float stride = ssd ? 0 : std::exp2(number_or(*pyramid, "min_level", 3) + index);
        Layer layer(columns, rows,
                    ssd ? Point{input.width / columns, input.height / rows} : Point{stride, stride},
                    0.5F);
        if (ssd)
            add_ssd_shapes(*ssd, index, count, std::min(input.width, input.height), layer);
        else
            add_pyramid_shapes(*pyramid, stride, layer);
        layers.push_back(numbers_text(layer.numbers));
    }
    return join(layers, ";");
}

} // namespace npu::vitis
