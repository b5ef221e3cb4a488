#pragma once

#include "image.h"

namespace npu {

/// Borrows pixels whose planes follow one another. `stride` is the bytes from one row of the first
/// plane to the next, or 0 for rows with no padding. The library never writes to them.
Image image_of(PixelFormat format, Size size, const void* pixels, ptrdiff_t stride = 0);

/// Throws unless the size is within limits, and each plane is there and has room for its rows.
void check_image(const Image& image);

/// A plane without its padding, as bytes a row and rows.
Size plane_size(PixelFormat format, Size size, int plane);

} // namespace npu
