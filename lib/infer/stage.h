#pragma once

#include "infer/request_pool.h"
#include "model/description.h"

namespace npu {

inline constexpr Key kBackend =
    Key::text("backend", "The runtime to use (unset: by the model's extension)");
inline constexpr Key kLabels = Key::text("labels", "A file with one class name a line");
inline constexpr Key kThreads = Key::integer(
    "threads", 0, 1024, "0", "CPU threads for one run (0: the cores that requests leave free)");
inline constexpr Key kRequests =
    Key::integer("requests", 1, 64, "2", "How many runs are in flight at once");

/// What a user can state about a model with no side file, apart from its pixels.
const Keys& description_keys();

/// A user's settings for one model. Empty or 0 means unset.
struct StageSettings {
    std::string model;
    std::string backend;
    std::string labels; ///< A file.
    int threads = 0;
    int requests = 2;
    Settings typed; ///< For description_keys() and modules' keys, not yet checked.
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
