#include "vision/color_detector.h"

#include <algorithm>
#include <cmath>

#include "base/shared_library.h"
#include "model/frame_outputs.h"

namespace npu {

namespace {

BlobFinder* load_blob_finder() {
    const SharedLibrary module(
        module_path("vision/opencv/libopencv-vision.so"),
        "Finding colours needs OpenCV's core and imgproc. Install the package gst-npu-opencv, or "
        "build gst-npu with -Dopencv=enabled.");
    return module.function<decltype(npu_new_blob_finder)>("npu_new_blob_finder")();
}

/// It rises with the area, so that every later limit drops specks first.
float score_of(const Blob& blob) {
    const double side = std::sqrt(blob.area);
    return side / (side + 1);
}

/// Leaves the largest, in order. Returns how many were beyond the limit.
int select(std::vector<Blob>& blobs, const ColorSettings& settings) {
    const auto is_small = [&](const Blob& blob) { return blob.area < settings.min_area; };
    blobs.erase(std::remove_if(blobs.begin(), blobs.end(), is_small), blobs.end());
    std::stable_sort(blobs.begin(), blobs.end(),
                     [](const Blob& a, const Blob& b) { return a.area > b.area; });
    const int dropped = std::max(0, static_cast<int>(blobs.size()) - settings.max_detections);
    blobs.resize(blobs.size() - dropped);
    return dropped;
}

} // namespace

ColorDetector::ColorDetector() : finder_(load_blob_finder()) {}

void ColorDetector::adopt(const std::string& ranges) {
    colors_ = ColorRanges::parse(ranges);
    ranges_ = ranges;
    Labels labels = colors_.labels;
    mask_labels_ = std::make_shared<Labels>(labels);
    labels[0].clear(); // No object is background.
    object_labels_ = std::make_shared<Labels>(std::move(labels));
}

Results ColorDetector::detect(const Image& frame, const Rect& visible,
                              const ColorSettings& settings) {
    using Clock = std::chrono::steady_clock;
    if (ranges_ != settings.ranges)
        adopt(settings.ranges);

    const auto start = Clock::now();
    const Image bgr = copy_.as(PixelFormat::BGR, frame, visible);
    const auto converted = Clock::now();

    const std::shared_ptr<ClassMap> mask = masks_->lend();
    mask->size = bgr.size;
    mask->ids.resize(static_cast<size_t>(bgr.size.width) * bgr.size.height);
    mask->labels = mask_labels_;
    mask->background = 0;
    std::vector<Blob> blobs = finder_->find(bgr, colors_, mask->ids.data());
    const auto found = Clock::now();

    Results results;
    StageReport& report = results.stages.emplace_back(StageReport{settings.stage});
    report.dropped = select(blobs, settings);
    for (const Blob& blob : blobs)
        results.objects.push_back(
            {{blob.class_id, colors_.labels[blob.class_id], score_of(blob), settings.stage},
             to_box(blob.bounds)});
    results.segmentations.push_back(
        {mask, to_box({0, 0, visible.width, visible.height}), settings.stage});

    report.object_labels = object_labels_;
    report.preprocess_time = converted - start;
    report.infer_time = found - converted;
    report.decode_time = Clock::now() - found;
    return results;
}

} // namespace npu
