#include <opencv2/imgproc.hpp>

#include "benchmarks/boards/chains.h"

namespace npu::bench {

Chain opencv_chain(const Image& frame, Size to) {
    cv::setNumThreads(0);
    const cv::Size size(frame.size.width, frame.size.height);
    const cv::Mat luma(size, CV_8UC1, frame.planes[0].data, frame.planes[0].stride);
    const cv::Mat chroma(size / 2, CV_8UC2, frame.planes[1].data, frame.planes[1].stride);
    return [=, steps = std::array<cv::Mat, 3>()](uint8_t* picture) mutable {
        auto& [rgb, scaled, padded] = steps;
        const int above = (to.width - to.height) / 2;
        cv::Mat tensor(to.width, to.width, CV_8SC3, picture - above * to.width * 3);
        cv::cvtColorTwoPlane(luma, chroma, rgb, cv::COLOR_YUV2RGB_NV12);
        cv::resize(rgb, scaled, {to.width, to.height});
        cv::copyMakeBorder(scaled, padded, above, to.width - to.height - above, 0, 0,
                           cv::BORDER_CONSTANT, cv::Scalar::all(114));
        padded.convertTo(tensor, CV_8S, 1, -128);
    };
}

} // namespace npu::bench
