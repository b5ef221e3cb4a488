#pragma once

#include <string_view>

#include "npu/geometry.h"

namespace npu::cli {

/// What GStreamer's decoders of JPEG and PNG pass over, or tell only after decoding.
struct PictureHeader {
    Size size{};         ///< Empty if it is not known.
    int orientation = 1; ///< As EXIF numbers them, from 1 to 8.
    bool is_cmyk = false;
    bool is_cut_off = false;
};

/// Of the bytes of a whole file. Other formats and damaged headers leave the defaults.
PictureHeader read_picture_header(std::string_view file);

} // namespace npu::cli
