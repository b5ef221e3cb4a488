#pragma once

#include <memory>

#include "npu/image.h"
#include "vision/color_ranges.h"

namespace npu {

/// Pixels of the mask that touch, also at a corner.
struct Blob {
    Rect bounds;
    int area = 0;
    int class_id = 0; ///< The one that most of its pixels have.
};

/// The steps that need OpenCV. They are a loadable module, so that the plugin works without it.
class BlobFinder {
public:
    virtual ~BlobFinder() = default;

    /// Writes a byte for each pixel to `mask`, row after row: its blob's class, or 0.
    virtual std::vector<Blob> find(const Image& bgr, const ColorRanges& colors, uint8_t* mask) = 0;
};

} // namespace npu

/// The one symbol that the module exports. The caller owns the result.
extern "C" __attribute__((visibility("default"))) npu::BlobFinder* npu_new_blob_finder();
