#include <cstdio>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "benchmarks/harness.h"
#include "draw/overlay.h"
#include "npu/error.h"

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

/// The memory traffic alone, in a plane with `Bytes` for every `1 << Shift` pixels of a row.
template <int Bytes, int Shift = 0>
void draw_floor(const Plane& plane) {
    constexpr int kRows = kBoxSide >> Shift;
    constexpr int kLineRows = kLineWidth >> Shift;
    constexpr int kLabelRows = kLabelSize.height >> Shift;
    constexpr int kRowBytes = kRows * Bytes;
    constexpr int kLineBytes = kLineRows * Bytes;
    constexpr int kLabelBytes = (kLabelSize.width >> Shift) * Bytes;
    static const std::vector<uint8_t> label(kLabelRows * kLabelBytes, 170);
    for (int index = 0; index < kBoxCount; ++index) {
        const cv::Rect box = box_at(index);
        uint8_t* row =
            plane.data + ((box.y >> Shift) - kLabelRows) * plane.stride + (box.x >> Shift) * Bytes;
        for (int y = 0; y < kLabelRows; ++y, row += plane.stride)
            std::memcpy(row, &label[y * kLabelBytes], kLabelBytes);
        for (int y = 0; y < kRows; ++y, row += plane.stride) {
            if (y < kLineRows || y >= kRows - kLineRows) {
                std::memset(row, 170, kRowBytes);
            } else {
                std::memset(row, 170, kLineBytes);
                std::memset(row + kRowBytes - kLineBytes, 170, kLineBytes);
            }
        }
    }
}

void draw_floor(const Image& image) {
    const auto& planes = image.planes;
    switch (image.format) {
    case PixelFormat::NV12:
        draw_floor<1>(planes[0]);
        return draw_floor<2, 1>(planes[1]);
    case PixelFormat::I420:
        draw_floor<1>(planes[0]);
        draw_floor<1, 1>(planes[1]);
        return draw_floor<1, 1>(planes[2]);
    case PixelFormat::YUY2:
        return draw_floor<2>(planes[0]);
    case PixelFormat::RGB:
        return draw_floor<3>(planes[0]);
    default:
        return draw_floor<4>(planes[0]);
    }
}

using Draw = std::function<void(const Image&, int frame)>;

/// Our tabs depend on the font, and OpenCV's lines come out a pixel wider than asked.
void require_like_amounts(PixelFormat format, const Draw& ours, const Draw& theirs) {
    const auto bytes_drawn = [&](const Draw& draw) {
        const test::TestImage blank(format, kFrameSize, kBt709);
        draw(blank.image(), 0);
        return cv::countNonZero(blank.bytes()[0]);
    };
    const double ratio = static_cast<double>(bytes_drawn(ours)) / bytes_drawn(theirs);
    if (ratio < 0.8 || ratio > 1.25)
        throw Error(Error::Kind::Runtime, "We draw ", ratio, " times as much as a baseline");
}

/// Each has frames of its own, or it would find its pixels in the cache, left by the one before.
/// What the frames show makes no difference.
std::function<void(int)> on_own_frames(PixelFormat format, const Draw& draw) {
    const auto frames = std::make_shared<std::vector<test::TestImage>>();
    for (int frame = 0; frame < kFrameCount; ++frame)
        frames->emplace_back(format, kFrameSize, kBt709);
    return [frames, draw](int frame) { draw((*frames)[frame].image(), frame); };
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
    const Draw ours = [&](const Image& image, int frame) {
        overlay.draw(image, {0, 0, kFrameSize.width, kFrameSize.height}, results[frame]);
    };
    const Draw floor = [](const Image& image, int) { draw_floor(image); };
    for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::I420, PixelFormat::YUY2,
                                     PixelFormat::RGB, PixelFormat::BGRx}) {
        require_like_amounts(format, ours, floor);
        std::vector<Contender> baselines{{"Floor", on_own_frames(format, floor), 0.5}};
        if (format == PixelFormat::NV12) {
            require_like_amounts(format, ours, draw_with_opencv);
            baselines.push_back({"OpenCV in place", on_own_frames(format, draw_with_opencv), 2});
        }
        bench.compare(
            concat("Overlay, ", kBoxCount, " labelled boxes on 1080p ", info_of(format).name),
            on_own_frames(format, ours), baselines);
    }
}

const Group kGroup("overlay", run);

} // namespace

} // namespace npu::bench
