#pragma once

// Header-only, so that the libraries depend on no version of OpenCV.

#include <opencv2/core.hpp>

#include "error.h"
#include "raw_image.h"

namespace npu {

/// Borrows the pixels of a grey, BGR or BGRA matrix, which may be a region of a larger one.
inline Image image_of(const cv::Mat& mat) {
    const int type = mat.type();
    if (mat.empty())
        throw Error(Error::Kind::Settings, "The cv::Mat is empty. Check that it was read.");
    if (mat.dims != 2 || (type != CV_8UC1 && type != CV_8UC3 && type != CV_8UC4))
        throw Error(Error::Kind::Settings, "The cv::Mat is not a picture of type CV_8UC1, ",
                    "CV_8UC3 or CV_8UC4. Convert it first.");
    const PixelFormat format = type == CV_8UC1   ? PixelFormat::GRAY8
                               : type == CV_8UC3 ? PixelFormat::BGR
                                                 : PixelFormat::BGRA;
    return image_of(format, {mat.cols, mat.rows}, mat.data, static_cast<ptrdiff_t>(mat.step[0]));
}

/// A copy of a GRAY8, BGR, BGRx or BGRA image.
inline cv::Mat mat_of(const Image& image) {
    const FormatInfo& format = info_of(image.format);
    if (format.model == ColorModel::Yuv || format.components[2].offset != 0)
        throw Error(Error::Kind::Settings, "A cv::Mat cannot hold an image of format ", format.name,
                    ". Put videoconvert ! video/x-raw,format=BGR before the appsink.");
    return cv::Mat(image.size.height, image.size.width, CV_8UC(format.components[0].step),
                   image.planes[0].data, static_cast<size_t>(image.planes[0].stride))
        .clone();
}

} // namespace npu
