#pragma once

#include "decoders/common/shapes.h"
#include "decoders/yolo/head.h"

namespace npu::yolo {

/// An output that has some channels for each cell of a grid over the input.
struct FeatureMap {
    Field field;
    int anchors = 1; ///< Above 1 where anchors have an axis of their own.
    int64_t anchor_stride = 0;

    int channels() const { return field.channels; }
};

/// The outputs of one stride, by rising channel count.
struct Level {
    int stride = 0;
    int rows = 0;
    int columns = 0;
    std::vector<FeatureMap> maps;
};

struct Pyramid {
    std::vector<Level> levels; ///< Finest first. All have the same channel counts.
    Prototypes prototypes;
};

/// Sorts all outputs into levels, as NCHW, NHWC or with flattened grids, whichever fits them all.
std::optional<Pyramid> find_pyramid(const ModelFacts& model);

} // namespace npu::yolo
