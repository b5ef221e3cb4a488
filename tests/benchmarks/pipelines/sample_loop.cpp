#include "benchmarks/pipelines/sample_loop.h"

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "benchmarks/harness.h"

namespace npu::bench {

std::vector<OpenCvDecoder::Found> SampleLoop::process(uint8_t* nv12, const cv::Mat& output) {
    constexpr int kScale = 3;
    constexpr int kBorder = 140;
    cv::cvtColor(cv::Mat(kFrameSize.height * 3 / 2, kFrameSize.width, CV_8UC1, nv12), bgr_,
                 cv::COLOR_YUV2BGR_NV12);
    cv::resize(bgr_, small_, bgr_.size() / kScale);
    cv::copyMakeBorder(small_, padded_, kBorder, kBorder, 0, 0, cv::BORDER_CONSTANT,
                       cv::Scalar::all(114));
    cv::dnn::blobFromImage(padded_, input_, 1 / 255.0, {}, {}, true);

    auto objects = decoder_.decode(output);
    const cv::Scalar green(140, 230, 25);
    for (auto& [box, score] : objects) {
        box = {(box.tl() - cv::Point2d(0, kBorder)) * kScale, box.size() * double{kScale}};
        const cv::Point corner = box.tl();
        cv::rectangle(bgr_, box, green, 2);
        cv::rectangle(bgr_, {corner.x, corner.y - 22, 130, 22}, green, cv::FILLED);
        cv::putText(bgr_, cv::format("person %.2f", score), corner + cv::Point(2, -6),
                    cv::FONT_HERSHEY_SIMPLEX, 0.6, {}, 1, cv::LINE_AA);
    }
    cv::cvtColor(bgr_, annotated_, cv::COLOR_BGR2YUV_I420);
    return objects;
}

} // namespace npu::bench
