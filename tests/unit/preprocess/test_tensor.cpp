#include "test_tensor.h"

#include <algorithm>

namespace npu::test {

TestTensor::TestTensor(Size size, InputLayout layout, DataType type, int channels,
                       Quantization quantization, int padding)
    : format_{size, channels, layout, type, quantization} {
    int row_elements = size.width + size.width % 2;
    if (layout == InputLayout::Planar)
        row_elements = size.width;
    else if (layout == InputLayout::Packed)
        row_elements = size.width * channels;

    const size_t element = size_of(type);
    format_.row_stride = (row_elements + padding) * element;
    format_.plane_stride = layout == InputLayout::Packed
                               ? element
                               : format_.row_stride * size.height + padding * element;
    bytes_.assign(offset_of(size.width - 1, size.height - 1, channels - 1) + element, kMarker);
}

size_t TestTensor::offset_of(int x, int y, int channel) const {
    const size_t element = size_of(format_.type);
    if (format_.layout == InputLayout::Packed)
        return y * format_.row_stride + (x * format_.channels + channel) * element;
    if (format_.layout == InputLayout::Planar || channel == 0)
        return channel * format_.plane_stride + y * format_.row_stride + x * element;
    return format_.plane_stride + y / 2 * format_.row_stride + x / 2 * 2 + channel - 1;
}

std::vector<float> TestTensor::pixel(int x, int y) const {
    return pixels({x, y, 1, 1});
}

std::vector<float> TestTensor::pixels(const Rect& rect) const {
    const TensorInfo info = TensorInfo::dense("input", format_.type, {}, format_.quantization);
    const TensorView view{&info, bytes_.data()};
    std::vector<float> values;
    values.reserve(rect.width * rect.height * format_.channels);
    for (int y = rect.y; y < rect.y + rect.height; ++y) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            for (int c = 0; c < format_.channels; ++c)
                values.push_back(view.at_byte(offset_of(x, y, c)));
        }
    }
    return values;
}

bool TestTensor::is_untouched_outside(const Rect& rect) const {
    std::vector<std::byte> rest = bytes_;
    for (int y = rect.y; y < rect.y + rect.height; ++y) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            for (int c = 0; c < format_.channels; ++c)
                std::fill_n(&rest[offset_of(x, y, c)], size_of(format_.type), kMarker);
        }
    }
    return rest == std::vector(rest.size(), kMarker);
}

} // namespace npu::test
