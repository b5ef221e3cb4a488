#pragma once

#include "npu/results.h"

namespace npu {

/// What npumotion says of a frame.
struct Stillness {
    /// A model need run only once for each look. Zero where nothing watches for motion.
    uint64_t look = 0;
    /// The first look since the picture last moved. Later ones only check on it.
    uint64_t first_look = 0;
};

/// Gives a model's last results to the frames that it rests on.
class StillResults {
public:
    /// Takes in the results of one stage for each frame, and replaces those that were not inferred
    /// if the model has seen that look.
    void complete(Results& found, const Stillness& stillness);

private:
    Stillness seen_;
    Results results_;
    size_t found_objects_ = 0; ///< Those after them in `results_` are from the look before.
};

} // namespace npu
