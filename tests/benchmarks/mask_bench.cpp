// Instance masks. The tensors are warm in the cache.

#include <random>

#include <opencv2/imgproc.hpp>

#include "benchmarks/harness.h"
#include "preprocess/placement.h"
#include "support/synthetic_model.h"

namespace npu::bench {

namespace {

constexpr int kObjects = 10;
constexpr int kPlanes = 32;
constexpr int kPlaneSide = 160;
constexpr int kInputSide = 640;

/// Multiplies the whole prototype tensor, and keeps all its buffers. Like ours, its masks have the
/// input's resolution rather than the frame's.
class OpenCvMasks {
public:
    OpenCvMasks(const Outputs& outputs, int depth)
        : rows_(kObjects, 6 + kPlanes, CV_32F, const_cast<std::byte*>(outputs.tensors[0].data)),
          stored_(kPlanes, kPlaneSide * kPlaneSide, depth,
                  const_cast<std::byte*>(outputs.tensors[1].data)) {}

    void resize_whole() {
        multiply();
        for (int object = 0; object < kObjects; ++object) {
            cv::resize(logits_of(object), scaled_, {kInputSide, kInputSide});
            cv::compare(scaled_(box_of(object, 1)), 0, masks_[object], cv::CMP_GT);
        }
    }

    void resize_boxes() {
        multiply();
        for (int object = 0; object < kObjects; ++object) {
            cv::resize(logits_of(object)(box_of(object, 4)), scaled_, box_of(object, 1).size());
            cv::compare(scaled_, 0, masks_[object], cv::CMP_GT);
        }
    }

    const cv::Mat& mask(int object) const { return masks_[object]; }

private:
    void multiply() {
        if (stored_.depth() == CV_32F)
            planes_ = stored_;
        else
            stored_.convertTo(planes_, CV_32F);
        // cv::gemm is slower, with the reference BLAS that Debian installs.
        logits_ = 0;
        for (int plane = 0; plane < kPlanes; ++plane) {
            for (int object = 0; object < kObjects; ++object)
                cv::scaleAdd(planes_.row(plane), rows_.at<float>(object, 6 + plane),
                             logits_.row(object), logits_.row(object));
        }
    }

    cv::Mat logits_of(int object) const { return logits_.row(object).reshape(1, kPlaneSide); }

    cv::Rect box_of(int object, float stride) const {
        const auto* row = rows_.ptr<float>(object);
        return {cv::Point(row[0] / stride, row[1] / stride),
                cv::Point(row[2] / stride, row[3] / stride)};
    }

    cv::Mat rows_;
    cv::Mat stored_;
    cv::Mat planes_;
    cv::Mat logits_ = cv::Mat(kObjects, kPlaneSide* kPlaneSide, CV_32F);
    cv::Mat scaled_;
    std::array<cv::Mat, kObjects> masks_;
};

void require_same_masks(const std::vector<Object>& objects, const OpenCvMasks& opencv) {
    for (int object = 0; object < kObjects; ++object) {
        const cv::Mat theirs = opencv.mask(object).reshape(1, opencv.mask(object).total()) / 255;
        const cv::Mat ours(objects.at(object).mask.value().map->ids);
        if (cv::countNonZero(ours != theirs) > ours.rows / 1000)
            throw Error(Error::Kind::Runtime, "Mask ", object, " differs from OpenCV's");
    }
}

/// Neither side branches on the values, so noise costs what a picture does.
void masks(Bench& bench, DataType type) {
    std::minstd_rand random(1);
    const auto noise = [&] { return std::uniform_real_distribution<float>(-1, 1)(random); };
    test::SyntheticModel model;
    auto& rows = model.add({1, kObjects, 6 + kPlanes});
    auto& planes =
        model.add({1, kPlanes, kPlaneSide, kPlaneSide}, type, {is_integer(type) ? 1 / 127.F : 1});
    for (size_t offset = 0; offset < planes.bytes.size(); offset += size_of(type))
        store_value(noise(), type, planes.info.quantization, &planes.bytes[offset]);
    // From 32x48 to 248x336. Together they cover a 16:9 frame one and a half times.
    for (int object = 0; object < kObjects; ++object) {
        int field = 0;
        for (const int value : {40 * object, 148, 64 * object + 32, 196 + 32 * object, 1, 0})
            rows.set({0, object, field++}, value);
        while (field < 6 + kPlanes)
            rows.set({0, object, field++}, noise());
    }

    Outputs outputs = model.outputs();
    outputs.placement = place({0, 0, kFrameSize.width, kFrameSize.height}, 1,
                              {kInputSide, kInputSide}, ResizeMode::Letterbox);
    test::Stream decoder(model);
    const int depth = is_integer(type) ? CV_8S : CV_32F;
    OpenCvMasks whole(outputs, depth);
    OpenCvMasks cropped(outputs, depth);
    whole.resize_whole();
    require_same_masks(decoder.objects(outputs), whole);
    bench.compare(concat("Ten masks from 32x160x160 ", name_of(type)),
                  [&](int) { decoder.objects(outputs); },
                  {{"OpenCV, resizing whole masks", [&](int) { whole.resize_whole(); }, 5},
                   {"OpenCV, resizing only the boxes", [&](int) { cropped.resize_boxes(); }}});
}

const Group kMasks("masks", [](Bench& bench) {
    masks(bench, DataType::Float32);
    masks(bench, DataType::Int8);
});

} // namespace

} // namespace npu::bench
