#pragma once

#include <string>
#include <vector>

#include "core/segmentation.h"

namespace npu {

struct Classification {
    int class_id = 0;
    std::string label; ///< Valid UTF-8.
    float score = 0;
};

struct Object : Classification {
    Box box; ///< In pixels of the visible picture.
};

/// What was found in one frame. It owns its data.
struct Results {
    std::vector<Object> objects;               ///< Best first.
    std::vector<Classification> classes;       ///< Of the whole frame, best first.
    std::vector<float> embedding;              ///< Of the whole frame.
    std::vector<Segmentation> segmentations{}; ///< One for each model, in the pipeline's order.

    /// Follows a scale or a crop. Objects that leave the picture are dropped.
    void move_into(const Size& picture, const Transform& transform);
    /// Takes in another model's results for the same frame.
    void add_earlier(const Results& earlier);
};

} // namespace npu
