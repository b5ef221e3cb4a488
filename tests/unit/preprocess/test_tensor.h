#pragma once

#include <vector>

#include "media/input.h"

namespace npu::test {

/// An input tensor that starts out filled with a marker, and ends with its last element.
class TestTensor {
public:
    static constexpr std::byte kMarker{0xa5};

    /// Rows and planes are each followed by `padding` unused elements.
    TestTensor(Size size, InputLayout layout, DataType type = DataType::Float32, int channels = 3,
               Quantization quantization = {}, int padding = 0);

    const InputFormat& format() const { return format_; }
    std::byte* data() { return bytes_.data(); }
    const std::vector<std::byte>& bytes() const { return bytes_; }

    /// The real values of one pixel. NV12 and NV21 give its luma and then its chroma pair.
    std::vector<float> pixel(int x, int y) const;
    /// The real values of all pixels of `rect`, one after another.
    std::vector<float> pixels(const Rect& rect) const;

    bool is_untouched_outside(const Rect& rect) const;

private:
    size_t offset_of(int x, int y, int channel) const;

    InputFormat format_;
    std::vector<std::byte> bytes_;
};

} // namespace npu::test
