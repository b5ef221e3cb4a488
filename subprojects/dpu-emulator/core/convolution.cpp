#include "core/convolution.h"

#include <cmath>

#include "core/activation.h"

namespace dpu_emulator {

namespace {

/// Rows of 16-bit numbers are padded to whole vectors, and four filters share each load.
constexpr int kLanes = 8;
constexpr int kFiltersAtOnce = 4;

int round_up(int value, int step) {
    return (value + step - 1) / step * step;
}

/// Turns a pixel's sums of products into its bytes, with one rounding.
class Finish {
public:
    explicit Finish(const Site& site)
        : activation_(site), bias_(site.output.channels), exact_(bias_.size()) {
        // With a hard sigmoid the output's fix point is not that of the sum, so shifts are given.
        const int product = site.inputs[0]->fix_point + site.weights->fix_point;
        gain_ = std::ldexp(1, -site.attribute("shift_cut", product - site.output.fix_point));
        if (!site.bias)
            return;
        const int shift = site.attribute("shift_bias", product - site.bias->fix_point);
        for (size_t channel = 0; channel < bias_.size(); ++channel)
            bias_[channel] = std::ldexp(site.bias->data.at(channel), shift);
    }

    void operator()(const std::vector<int32_t>& sums, int8_t* pixel) {
        for (size_t channel = 0; channel < bias_.size(); ++channel)
            exact_[channel] = (sums[channel] + bias_[channel]) * gain_;
        activation_.apply(exact_.data(), exact_.size(), pixel);
    }

private:
    Activation activation_;
    std::vector<double> bias_;
    std::vector<double> exact_;
    double gain_;
};

void multiply(const std::vector<int16_t>& filters, const std::vector<int16_t>& patch,
              std::vector<int32_t>& sums) {
    const size_t length = patch.size() / kLanes * kLanes;
    for (size_t first = 0; first < sums.size(); first += kFiltersAtOnce) {
        const int16_t* rows = &filters[first * length];
        int32_t totals[kFiltersAtOnce] = {};
        for (size_t index = 0; index < length; ++index) {
            for (int row = 0; row < kFiltersAtOnce; ++row)
                totals[row] += patch[index] * rows[row * length + index];
        }
        std::copy_n(totals, kFiltersAtOnce, &sums[first]);
    }
}

void require_weights(const Site& site, const std::vector<int>& shape) {
    if (!site.weights || site.weights->shape != shape)
        throw Refusal(site.op, "grouped or multiplied channels");
}

/// `for_each_tap` is as that of a Window.
template <typename Taps>
Layer filter_with(const Site& site, const Window& window, Taps for_each_tap) {
    Map& input = *site.inputs.at(0);
    Map& output = site.output;
    require_weights(site, {output.channels, window.height, window.width, input.channels});

    const int length = window.height * window.width * input.channels;
    std::vector<int16_t> patch(round_up(length, kLanes));
    std::vector<int32_t> sums(round_up(output.channels, kFiltersAtOnce));
    std::vector<int16_t> filters(patch.size() * sums.size());
    for (size_t filter = 0; filter < static_cast<size_t>(output.channels); ++filter)
        std::copy_n(&site.weights->data[filter * length], length, &filters[filter * patch.size()]);

    return [=, &input, &output, finish = Finish(site)]() mutable {
        for (int y = 0; y < output.height; ++y) {
            for (int x = 0; x < output.width; ++x) {
                std::fill(patch.begin(), patch.end(), 0);
                for_each_tap(input, y, x, [&](size_t tap, const int8_t* pixel) {
                    std::copy_n(pixel, input.channels, &patch[tap * input.channels]);
                });
                multiply(filters, patch, sums);
                finish(sums, output.pixel(y, x));
            }
        }
    };
}

} // namespace

Layer convolution(const Site& site) {
    const Window window(site);
    return filter_with(site, window, [window](Map& input, int y, int x, const auto& visit) {
        window.for_each_tap(input, y, x, visit);
    });
}

/// Each pixel of the input spreads the kernel over the output, a stride from its neighbour's.
/// AMD's tools store the kernel turned by 180 degrees.
Layer transposed_convolution(const Site& site) {
    const Window window(site);
    return filter_with(site, window, [window](Map& input, int y, int x, const auto& visit) {
        for (int tap = 0; tap < window.height * window.width; ++tap) {
            const int down = y + window.pad_top - tap / window.width * window.dilation_y;
            const int across = x + window.pad_left - tap % window.width * window.dilation_x;
            const int row = down / window.stride_y;
            const int column = across / window.stride_x;
            if (down >= 0 && down % window.stride_y == 0 && row < input.height && across >= 0 &&
                across % window.stride_x == 0 && column < input.width)
                visit(window.height * window.width - 1 - tap, input.pixel(row, column));
        }
    });
}

Layer depthwise_convolution(const Site& site) {
    Map& input = *site.inputs.at(0);
    Map& output = site.output;
    const Window window(site);
    require_weights(site, {1, window.height, window.width, output.channels});

    return [=, &input, &output, &weights = site.weights->data, finish = Finish(site)]() mutable {
        std::vector<int32_t> sums;
        for (int y = 0; y < output.height; ++y) {
            for (int x = 0; x < output.width; ++x) {
                sums.assign(output.channels, 0);
                window.for_each_tap(input, y, x, [&](size_t tap, const int8_t* pixel) {
                    for (size_t channel = 0; channel < sums.size(); ++channel)
                        sums[channel] += pixel[channel] * weights[tap * sums.size() + channel];
                });
                finish(sums, output.pixel(y, x));
            }
        }
    };
}

} // namespace dpu_emulator
