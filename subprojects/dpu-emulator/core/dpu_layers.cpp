#include <cmath>
#include <map>

#include "core/activation.h"
#include "core/convolution.h"

namespace dpu_emulator {

namespace {

double gain_between(const Map& from, const Map& to) {
    return std::ldexp(1, to.fix_point - from.fix_point);
}

void rescale(const int8_t* values, size_t count, double gain, int8_t* results) {
    std::transform(values, values + count, results,
                   [gain](int8_t value) { return dpu_round(value * gain); });
}

Layer copy(const Site& site) {
    return [&input = *site.inputs.at(0), &output = site.output] { output.data = input.data; };
}

/// The DPU cannot divide, so it multiplies by a fraction n/2^k that is near 1/area.
double averaging_factor(const Window& window) {
    static const std::map<int, double> kOfSquares{
        {3, 7 / 64.}, {5, 10 / 256.}, {6, 7 / 256.}, {7, 21 / 1024.}, {14, 21 / 4096.}};
    if (window.width == window.height && kOfSquares.count(window.width) > 0)
        return kOfSquares.at(window.width);
    const double area = window.width * window.height;
    const double denominator = std::exp2(std::ceil(std::log2(128 * area)) - 1);
    return std::round(denominator / area) / denominator;
}

Layer pool(const Site& site) {
    const auto kind = site.op.get_attr<std::string>("type");
    if (kind != "MAX" && kind != "AVG")
        throw Refusal(site.op, "the pool " + kind);
    Map& input = *site.inputs.at(0);
    Map& output = site.output;
    const Window window(site);
    const bool is_max = kind == "MAX";
    const double gain = gain_between(input, output) * (is_max ? 1 : averaging_factor(window));

    return [=, &input, &output] {
        std::vector<int> pooled;
        for (int y = 0; y < output.height; ++y) {
            for (int x = 0; x < output.width; ++x) {
                pooled.assign(output.channels, is_max ? INT8_MIN : 0);
                window.for_each_tap(input, y, x, [&](int /*tap*/, const int8_t* pixel) {
                    std::transform(pooled.begin(), pooled.end(), pixel, pooled.begin(),
                                   [=](int a, int b) { return is_max ? std::max(a, b) : a + b; });
                });
                std::transform(pooled.begin(), pooled.end(), output.pixel(y, x),
                               [=](int value) { return dpu_round(value * gain); });
            }
        }
    };
}

Layer elementwise(const Site& site) {
    const auto kind = site.attribute<std::string>("type", "ADD");
    if (kind != "ADD" && kind != "MUL")
        throw Refusal(site.op, "the elementwise operation " + kind);
    for (const Map* input : site.inputs) {
        if (input->shape != site.output.shape)
            throw Refusal(site.op, "broadcasting");
    }

    return [is_sum = kind == "ADD", inputs = site.inputs, &output = site.output,
            activation = Activation(site)] {
        std::vector<double> exact(output.data.size(), is_sum ? 0 : std::ldexp(1, output.fix_point));
        for (const Map* input : inputs) {
            const double gain = std::ldexp(1, (is_sum ? output.fix_point : 0) - input->fix_point);
            std::transform(exact.begin(), exact.end(), input->data.begin(), exact.begin(),
                           [=](double a, int b) { return is_sum ? a + b * gain : a * b * gain; });
        }
        activation.apply(exact.data(), exact.size(), output.data.data());
    };
}

Layer concatenate(const Site& site) {
    const int rank = site.output.shape.size();
    size_t rounds = 1;
    for (int axis = 0; axis < (site.op.get_attr<int>("axis") + rank) % rank; ++axis)
        rounds *= site.output.shape[axis];

    return [rounds, inputs = site.inputs, &output = site.output] {
        int8_t* next = output.data.data();
        for (size_t round = 0; round < rounds; ++round) {
            for (const Map* input : inputs) {
                const size_t count = input->data.size() / rounds;
                rescale(&input->data[round * count], count, gain_between(*input, output), next);
                next += count;
            }
        }
    };
}

Layer upsample(const Site& site) {
    if (const auto mode = site.op.get_attr<std::string>("mode"); mode != "NEAREST")
        throw Refusal(site.op, "the upsampling " + mode);
    return [&input = *site.inputs.at(0), &output = site.output] {
        const double gain = gain_between(input, output);
        for (int y = 0; y < output.height; ++y) {
            for (int x = 0; x < output.width; ++x)
                rescale(
                    input.pixel(y * input.height / output.height, x * input.width / output.width),
                    output.channels, gain, output.pixel(y, x));
        }
    };
}

/// Moves square blocks of pixels into channels, or with `reverse` back out of them.
Layer tile(const Site& site) {
    const bool reverse = site.op.get_attr<bool>("reverse");
    Map& fine = reverse ? site.output : *site.inputs.at(0);
    Map& deep = reverse ? *site.inputs.at(0) : site.output;
    return [reverse, &fine, &deep, side = site.op.get_attr<int>("stride")] {
        for (int y = 0; y < fine.height; ++y) {
            for (int x = 0; x < fine.width; ++x) {
                int8_t* pixel = fine.pixel(y, x);
                int8_t* part =
                    deep.pixel(y / side, x / side) + (y % side * side + x % side) * fine.channels;
                std::copy_n(reverse ? part : pixel, fine.channels, reverse ? pixel : part);
            }
        }
    };
}

Layer hard_sigmoid(const Site& site) {
    return [&input = *site.inputs.at(0), &output = site.output, curve = HardSigmoid(site)] {
        std::transform(input.data.begin(), input.data.end(), output.data.begin(), curve);
    };
}

} // namespace

Layer dpu_layer(const Site& site) {
    static const std::map<std::string, Layer (*)(const Site&)> kMakers{
        {"concat-fix", concatenate},
        {"conv2d-fix", convolution},
        {"depthwise-conv2d-fix", depthwise_convolution},
        {"download", copy},
        {"eltwise-fix", elementwise},
        {"hard-sigmoid-fix", hard_sigmoid},
        {"pool-fix", pool},
        {"reshape-fix", copy},
        {"tile-fix", tile},
        {"transposed-conv2d-fix", transposed_convolution},
        {"upload", copy},
        {"upsample-fix", upsample},
    };
    const auto maker = kMakers.find(site.op.get_type());
    if (maker == kMakers.end())
        throw Refusal(site.op, "the operator " + site.op.get_type());
    return maker->second(site);
}

} // namespace dpu_emulator
