#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "model/backend.h"
#include "npu/error.h"

// VART and DNNDK end the process on most faults, and nothing can catch that. So a helper program
// loads and runs each model once, before the user's process does.

namespace npu::dpu {

enum class Step { Starting, Reading, Opening, Allocating, Running };

/// How a helper failed.
struct Death {
    Step step = Step::Starting;
    std::string log;   ///< All that it printed.
    std::string cause; ///< The runtime's last complaint, or else how the helper ended.

    bool mentions(std::string_view words) const { return log.find(words) != std::string::npos; }
};

/// Runs the helper of that name, which lies beside the backend's module, and gives its answer. An
/// Error that the helper meets is thrown here.
std::variant<std::string, Death> ask_helper(const std::string& helper,
                                            std::vector<std::string> arguments);

/// Has the helper make `requests` requests, since the runtimes also die when the DPU's memory runs
/// out. This process's runs wait during the helper's one. Gives the files that the runtime locked.
std::variant<std::vector<std::string>, Death> run_trial(const std::string& helper,
                                                        const std::string& path, int requests,
                                                        std::vector<std::string> arguments);

/// For a death at Step::Allocating.
Error out_of_memory(const Death& death, const std::string& path);

/// In a helper, tells the waiting process how far the trial has come.
void announce(Step step);

/// In a helper, tells the waiting process of a file that the runtime locks.
void announce_lock(const std::string& path);

/// In a helper, ends it, and has the waiting process throw `error`.
[[noreturn]] void refuse(const Error& error);

using Loader = std::unique_ptr<Model> (*)(const std::vector<std::string>& arguments);

/// The whole of a helper's main(). `work` gives its answer, as one line.
int helper_main(const std::function<std::string()>& work);

/// The same, for a helper that tries a model out.
int trial_main(int argc, char** argv, Loader load);

} // namespace npu::dpu
