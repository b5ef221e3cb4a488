#pragma once

#include <memory>

#include "tensor.h"
#include "turn.h"

namespace npu {

/// The `source` pixels of a frame fill the `target` pixels of the input; the rest is padding.
struct Placement {
    Rect source;
    Rect target;
    Turn turn{}; ///< From the frame as it is stored to the input.
};

inline bool operator==(const Placement& a, const Placement& b) {
    return a.source == b.source && a.target == b.target && a.turn == b.turn;
}

/// What a model gave for one picture, in the model's own types and order.
struct Outputs {
    std::vector<TensorView> tensors;
    Size input_size;
    Placement placement;                   ///< Its source is in pixels of the visible picture.
    std::shared_ptr<const void> storage{}; ///< Keeps the tensors alive.

    /// From pixels of the model's input to pixels of the frame. Nothing is clipped.
    Point to_frame(const Point& point) const;
    Box to_frame(const Box& box) const;
};

} // namespace npu
