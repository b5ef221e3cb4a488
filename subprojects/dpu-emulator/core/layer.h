#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <vector>

#include <xir/op/op.hpp>

namespace dpu_emulator {

/// Something in a model that is not emulated.
struct Refusal : std::runtime_error {
    Refusal(const xir::Op& op, const std::string& what)
        : std::runtime_error("the DPU emulator does not know " + what + ", in " + op.get_name()) {}
    using std::runtime_error::runtime_error;
};

/// The result of an operator for one picture, in NHWC order.
struct Map {
    explicit Map(const xir::Tensor& tensor);

    int8_t* pixel(int y, int x) { return &data[(size_t{1} * y * width + x) * channels]; }

    std::vector<int> shape;
    int height = 1;
    int width = 1;
    int channels = 1;
    int fix_point = 0;
    std::vector<int8_t> data; ///< On the CPU, these may be the bytes of floats.
};

/// An operator, with the maps that it reads and writes.
struct Site {
    const xir::Op& op;
    std::vector<Map*> inputs;
    const Map* weights;
    const Map* bias;
    Map& output;

    template <typename T>
    T attribute(const char* key, const T& otherwise) const {
        return op.has_attr(key) ? op.get_attr<T>(key) : otherwise;
    }
};

using Layer = std::function<void()>;

/// Halves go up, also below zero, and the result saturates.
inline int8_t dpu_round(double value) {
    return static_cast<int8_t>(static_cast<int>(std::clamp(value, -128.0, 127.0) + 128.5) - 128);
}

/// The patch of its input that a convolution or a pool reads for one pixel.
struct Window {
    explicit Window(const Site& site);

    /// Visits the taps that lie inside the input, with their row-major numbers.
    template <typename Visit>
    void for_each_tap(Map& input, int y, int x, const Visit& visit) const {
        for (int row = 0; row < height; ++row) {
            const int source_y = y * stride_y + row * dilation_y - pad_top;
            for (int column = 0; column < width; ++column) {
                const int source_x = x * stride_x + column * dilation_x - pad_left;
                if (source_y >= 0 && source_y < input.height && source_x >= 0 &&
                    source_x < input.width)
                    visit(row * width + column, input.pixel(source_y, source_x));
            }
        }
    }

    int width, height;
    int stride_x, stride_y;
    int dilation_x, dilation_y;
    int pad_left, pad_top;
};

/// These throw Refusal.
Layer dpu_layer(const Site& site);
Layer cpu_layer(const Site& site);

} // namespace dpu_emulator
