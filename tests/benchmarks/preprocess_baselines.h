#pragma once

#include <opencv2/core.hpp>

#include "benchmarks/harness.h"
#include "media/input.h"

namespace npu::bench {

/// NV12 or YUY2 frames in one block each, as a camera gives them and OpenCV needs them.
class PackedFrames {
public:
    PackedFrames(const Bench& bench, PixelFormat format);

    /// Each frame `times` as wide and as high, by repeating it.
    PackedFrames tiled(int times) const;

    bool is_nv12() const { return format_ == PixelFormat::NV12; }
    Size size() const;
    const cv::Mat& mat(int frame) const { return mats_[frame]; }
    Image image(int frame) const;

private:
    PixelFormat format_;
    std::vector<cv::Mat> mats_;
};

/// A letterbox in RGB, as float NCHW in 0..1 or as int8 NHWC less 128.
struct Letterbox {
    Letterbox(const PackedFrames& from, int side, DataType type);

    bool is_float() const { return input.type == DataType::Float32; }
    size_t picture_pixels() const { return placement.target.width * placement.target.height; }
    cv::Mat new_tensor() const;

    const PackedFrames& frames;
    InputFormat input;
    PixelSettings settings;
    Placement placement;
};

/// Makes the letterbox of a frame, and returns the tensor.
using Chain = std::function<cv::Mat(int frame)>;

/// What OpenCV's own YOLO sample does.
Chain opencv_chain(const Letterbox& letterbox);

/// Scales the planes first, so that only the small picture is converted. It writes no padding.
Chain libyuv_chain(const Letterbox& letterbox);

/// The memory traffic of bilinear scaling, two source rows of every three, with no arithmetic.
std::function<void(int frame)> memory_floor(const Letterbox& letterbox);

} // namespace npu::bench
