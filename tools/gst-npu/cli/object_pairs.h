#pragma once

#include "npu/results.h"

namespace npu::cli {

/// One object as two lists have it. It borrows from both.
struct ObjectPair {
    const Object* a;
    const Object* b;
    float iou;
};

/// Gives each object of `a`, in turn, the free one of its class in `b` that overlaps it most, with
/// an IoU of at least 0.5.
std::vector<ObjectPair> pair_objects(const std::vector<Object>& a, const std::vector<Object>& b);

} // namespace npu::cli
