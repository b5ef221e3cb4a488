#pragma once

#include "support/synthetic_model.h"

namespace npu::bench {

inline constexpr int kClasses = 80;
inline constexpr int kBins = 16;
// As YOLOv8n gives for a photo: 32 candidates, of which 4 survive.
inline constexpr size_t kObjects = 4;
inline constexpr int kCandidatesEach = 8;
inline constexpr int kCandidates = kObjects * kCandidatesEach;

void require_objects(size_t found, size_t expected = kObjects);

enum class Layout {
    Nchw,   ///< As a TPU gives them.
    Nhwc,   ///< As a DPU does.
    Joined, ///< NHWC, with each cell's bins and scores in one tensor.
};

/// Raw heads for 640x640, with the same values in every layout.
test::SyntheticModel raw_heads(DataType type, Layout layout);

} // namespace npu::bench
