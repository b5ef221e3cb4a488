#include "npu/raw_image.h"

#include <algorithm>

#include "media/frame_limit.h"
#include "npu/error.h"

namespace npu {

namespace {

int samples_in(int pixels, int shift) {
    return (pixels + (1 << shift) - 1) >> shift;
}

void check_size(const Size& size) {
    if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > kMaxFrameSide)
        throw Error(Error::Kind::Settings, "The image is ", size, ". Give one of 1 to ",
                    kMaxFrameSide, " pixels a side.");
}

} // namespace

Size plane_size(PixelFormat format, Size size, int plane) {
    Size bytes;
    for (const Component& component : info_of(format).components) {
        if (component.plane == plane)
            bytes = {
                std::max(bytes.width, samples_in(size.width, component.shift_x) * component.step),
                samples_in(size.height, component.shift_y)};
    }
    return bytes;
}

Image image_of(PixelFormat format, Size size, const void* pixels, ptrdiff_t stride) {
    check_size(size);
    if (stride == 0)
        stride = plane_size(format, size, 0).width;

    Image image{format, size, {}, kBt601};
    image.planes[0] = {static_cast<uint8_t*>(const_cast<void*>(pixels)), stride};
    for (int index = 1; pixels && index < info_of(format).plane_count; ++index) {
        const Plane& before = image.planes[index - 1];
        const int pixels_a_row = stride / info_of(format).components[0].step;
        image.planes[index] = {before.data +
                                   before.stride * plane_size(format, size, index - 1).height,
                               plane_size(format, {pixels_a_row, 1}, index).width};
    }
    check_image(image);
    return image;
}

void check_image(const Image& image) {
    check_size(image.size);
    const FormatInfo& format = info_of(image.format);
    for (int index = 0; index < format.plane_count; ++index) {
        const Plane& plane = image.planes[index];
        const int row = plane_size(image.format, image.size, index).width;
        if (!plane.data)
            throw Error(Error::Kind::Settings, "Plane ", index, " of the ", format.name,
                        " image is null. Set the data of all ", format.plane_count, ".");
        if (plane.stride < row)
            throw Error(Error::Kind::Settings, "Plane ", index, " of the ", image.size, " ",
                        format.name, " image has a stride of ", plane.stride, ", but a row takes ",
                        row, " bytes. Give the stride in bytes.");
    }
}

} // namespace npu
