#pragma once

#include <vector>

#include <opencv2/core.hpp>

namespace npu::bench {

/// Decodes a YOLOv8 output as OpenCV's sample does, but keeps its buffer.
class OpenCvDecoder {
public:
    struct Found {
        cv::Rect2d box;
        float score;
    };

    /// `output` has a row for each of the box's numbers and each class. The best come first.
    std::vector<Found> decode(const cv::Mat& output);

private:
    cv::Mat cells_;
};

} // namespace npu::bench
