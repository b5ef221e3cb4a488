#include <cstdio>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "benchmarks/harness.h"
#include "core/text.h"
#include "draw/overlay.h"

namespace npu::bench {

namespace {

constexpr int kBoxCount = 20;
constexpr int kBoxSide = 200;
constexpr int kLineWidth = 2;
constexpr Size kLabelSize{130, 22};

/// In DejaVu Sans this makes our tabs 128x26, a little more than the baselines' labels.
constexpr int kFontSize = 18;

cv::Rect box_at(int index) {
    return {40 + index % 5 * 370, 40 + index / 5 * 255, kBoxSide, kBoxSide};
}

cv::Rect label_above(const cv::Rect& box) {
    return {box.x, box.y - kLabelSize.height, kLabelSize.width, kLabelSize.height};
}

cv::Rect halved(const cv::Rect& rect) {
    return {rect.tl() / 2, rect.size() / 2};
}

float score_at(int frame, int index) {
    return (25 + (frame * 7 + index * 3) % 75) / 100.F;
}

Results results_for(int frame) {
    Results results;
    for (int index = 0; index < kBoxCount; ++index) {
        const cv::Rect2f box = box_at(index);
        results.objects.push_back(
            {{0, "person", score_at(frame, index)}, {box.x, box.y, box.br().x, box.br().y}});
    }
    return results;
}

void draw_with_opencv(const Image& nv12, int frame) {
    const cv::Size size(nv12.size.width, nv12.size.height);
    cv::Mat luma(size, CV_8UC1, nv12.planes[0].data, nv12.planes[0].stride);
    cv::Mat chroma(size / 2, CV_8UC2, nv12.planes[1].data, nv12.planes[1].stride);
    const cv::Scalar y(170);
    const cv::Scalar uv(110, 40);
    for (int index = 0; index < kBoxCount; ++index) {
        const cv::Rect box = box_at(index);
        cv::rectangle(luma, box, y, kLineWidth);
        cv::rectangle(luma, label_above(box), y, cv::FILLED);
        cv::rectangle(chroma, halved(box), uv, kLineWidth / 2);
        cv::rectangle(chroma, halved(label_above(box)), uv, cv::FILLED);
        cv::putText(luma, cv::format("person %.2f", score_at(frame, index)), {box.x + 2, box.y - 6},
                    cv::FONT_HERSHEY_SIMPLEX, 0.6, cv::Scalar(16), 1, cv::LINE_AA);
    }
}

/// The memory traffic alone. A chroma row has as many bytes as a luma row, and there are half as
/// many.
template <int RowShift>
void draw_floor(const Plane& plane, const std::vector<uint8_t>& label) {
    constexpr int kRows = kBoxSide >> RowShift;
    constexpr int kLineRows = kLineWidth >> RowShift;
    constexpr int kLabelRows = kLabelSize.height >> RowShift;
    for (int index = 0; index < kBoxCount; ++index) {
        const cv::Rect box = box_at(index);
        uint8_t* row = plane.data + ((box.y >> RowShift) - kLabelRows) * plane.stride + box.x;
        for (int y = 0; y < kLabelRows; ++y, row += plane.stride)
            std::memcpy(row, &label[y * kLabelSize.width], kLabelSize.width);
        for (int y = 0; y < kRows; ++y, row += plane.stride) {
            if (y < kLineRows || y >= kRows - kLineRows) {
                std::memset(row, 170, kBoxSide);
            } else {
                std::memset(row, 170, kLineWidth);
                std::memset(row + kBoxSide - kLineWidth, 170, kLineWidth);
            }
        }
    }
}

/// Our tabs depend on the font, and OpenCV's lines come out a pixel wider than asked, so the report
/// says how much each side draws.
int pixels_drawn(const std::function<void(const Image&)>& draw) {
    const test::TestImage blank(PixelFormat::NV12, kFrameSize, kBt709);
    draw(blank.image());
    return cv::countNonZero(blank.bytes()[0]);
}

void run(Bench& bench) {
    if (!Overlay::has_text()) {
        std::puts("Overlay: skipped, because this build has no Pango to draw labels with");
        return;
    }
    std::vector<Results> results(kFrameCount);
    for (int frame = 0; frame < kFrameCount; ++frame)
        results[frame] = results_for(frame);

    Overlay overlay({kLineWidth, kFontSize});
    const auto draw_ours = [&](const Image& image, int frame) {
        overlay.draw(image, {0, 0, kFrameSize.width, kFrameSize.height}, results[frame]);
    };
    const int our_pixels = pixels_drawn([&](const Image& image) { draw_ours(image, 0); });
    const int their_pixels = pixels_drawn([](const Image& image) { draw_with_opencv(image, 0); });

    // Each has frames of its own, or it would find its pixels in the cache, left by the one before.
    const auto ours = bench.frames(PixelFormat::NV12);
    const auto opencv = bench.frames(PixelFormat::NV12);
    const auto floor = bench.frames(PixelFormat::NV12);
    const std::vector<uint8_t> label(kLabelSize.width * kLabelSize.height, 170);
    bench.compare(
        concat("Overlay, ", kBoxCount, " labelled boxes on 1080p NV12 (we draw ", our_pixels,
               " pixels, OpenCV ", their_pixels, ")"),
        [&](int frame) { draw_ours(ours[frame].image(), frame); },
        {{"OpenCV in place", [&](int frame) { draw_with_opencv(opencv[frame].image(), frame); }, 2},
         {"Floor", [&](int frame) {
              draw_floor<0>(floor[frame].image().planes[0], label);
              draw_floor<1>(floor[frame].image().planes[1], label);
          }}});
}

const Group kGroup("overlay", run);

} // namespace

} // namespace npu::bench
