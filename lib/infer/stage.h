#pragma once

#include "infer/request_pool.h"
#include "model/description.h"

namespace npu {

/// A user's settings for one model, as text where they are typed. Empty or 0 means unset.
struct StageSettings {
    std::string model;
    std::string backend;
    std::string family;
    std::string labels; ///< A file.
    std::string anchors;
    std::string input_size;
    int threads = 0;
    int requests = 2;
};

/// A loaded model, ready to take pictures.
struct Stage {
    std::shared_ptr<const Description> description;
    std::shared_ptr<RequestPool> pool;
    int requests = 1;    ///< How many run at once.
    std::string runtime; ///< For logs.
};

/// Chooses the backend, loads the model and resolves its description.
std::shared_ptr<const Stage> open_stage(const StageSettings& settings);

} // namespace npu
