#pragma once

#include "benchmarks/opencv_sample.h"

namespace npu::bench {

/// All that the usual OpenCV program does around a YOLOv8 of 640x640, on one thread. It keeps its
/// buffers, and converts to BGR only once.
class SampleLoop {
public:
    /// Takes a 1080p NV12 frame to an annotated I420 one, and gives the objects in its pixels.
    std::vector<OpenCvDecoder::Found> process(uint8_t* nv12, const cv::Mat& output);

private:
    cv::Mat bgr_;
    cv::Mat small_;
    cv::Mat padded_;
    cv::Mat input_;
    cv::Mat annotated_;
    OpenCvDecoder decoder_;
};

} // namespace npu::bench
