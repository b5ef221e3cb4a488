#pragma once

#include "base/recycler.h"
#include "npu/results.h"
#include "vision/blob_finder.h"
#include "vision/packed_copy.h"

namespace npu {

struct ColorSettings {
    std::string ranges = ColorRanges::kDefault;
    int min_area = 0;
    int max_detections = 300;
    std::string stage = "color";
};

/// Finds the blobs of some colours, and gives them as a detector would.
class ColorDetector {
public:
    /// Throws if the OpenCV module cannot be loaded.
    ColorDetector();

    /// The one segmentation is the mask, at full size.
    Results detect(const Image& frame, const Rect& visible, const ColorSettings& settings);

private:
    using Labels = std::vector<std::string>;

    void adopt(const std::string& ranges);

    std::unique_ptr<BlobFinder> finder_;
    PackedCopy copy_;
    std::shared_ptr<Recycler<ClassMap>> masks_ = std::make_shared<Recycler<ClassMap>>();

    std::optional<std::string> ranges_;
    ColorRanges colors_;
    std::shared_ptr<const Labels> mask_labels_;
    std::shared_ptr<const Labels> object_labels_;
};

} // namespace npu
