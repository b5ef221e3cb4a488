#pragma once

#include "model/description.h"
#include "npu/results.h"

// Wrong settings can give high scores too. What they rarely give is the same box in two views of a
// picture, or neighbouring cells that agree on it.

namespace npu::cli {

/// What one reading makes of one run.
struct Sighting {
    Sighting(const std::shared_ptr<const Description>& model, const Outputs& outputs,
             float score_threshold);

    std::vector<Object> objects;
    float best_score = 0;  ///< Also below the threshold.
    double unanimity = 1;  ///< From 0 to 1: how well the boxes of each object agree.
    std::string problem{}; ///< Why the outputs cannot mean this.
};

/// The part of a picture that is its second view.
Rect closer_view(const Size& picture);

/// How well some settings do, over all pictures.
struct Evidence {
    size_t objects = 0;
    size_t steady = 0; ///< Those that the closer view has too.
    float best_score = 0;
    double merit = 0; ///< About the number of sure, steady objects.
    std::string problem;

    void add(const Sighting& whole, const Sighting& closer, const Rect& view);
};

} // namespace npu::cli
