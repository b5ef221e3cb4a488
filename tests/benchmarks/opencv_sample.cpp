#include "benchmarks/opencv_sample.h"

#include <opencv2/dnn.hpp>

namespace npu::bench {

std::vector<OpenCvDecoder::Found> OpenCvDecoder::decode(const cv::Mat& output) {
    constexpr float kLeastScore = 0.25F;
    cv::transpose(output, cells_);
    std::vector<cv::Rect2d> boxes;
    std::vector<float> scores;
    std::vector<int> class_ids;
    for (int cell = 0; cell < cells_.rows; ++cell) {
        auto* row = cells_.ptr<float>(cell);
        double score = 0;
        cv::Point best;
        cv::minMaxLoc(cv::Mat(1, cells_.cols - 4, CV_32F, row + 4), nullptr, &score, nullptr,
                      &best);
        if (score < kLeastScore)
            continue;
        boxes.emplace_back(row[0] - row[2] / 2, row[1] - row[3] / 2, row[2], row[3]);
        scores.push_back(static_cast<float>(score));
        class_ids.push_back(best.x);
    }

    // OpenCV 4.6 knows no classes here, so each is moved away from the others.
    std::vector<cv::Rect2d> apart = boxes;
    for (size_t index = 0; index < apart.size(); ++index)
        apart[index].x += 4096.0 * class_ids[index];
    std::vector<int> kept;
    cv::dnn::NMSBoxes(apart, scores, kLeastScore, 0.45F, kept);

    std::vector<Found> found;
    found.reserve(kept.size());
    for (const int index : kept)
        found.push_back({boxes[index], scores[index]});
    return found;
}

} // namespace npu::bench
