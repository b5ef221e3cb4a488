#pragma once

#include "model/description.h"

namespace npu {

/// What a model gave for one picture, with all that a decoder needs. It keeps its data alive.
struct Outputs {
    std::shared_ptr<const Description> model;
    std::vector<TensorView> tensors;
    Placement placement; ///< Its source is in pixels of the visible picture.
    std::shared_ptr<const void> storage;
};

} // namespace npu
