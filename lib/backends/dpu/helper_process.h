#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace npu::dpu {

struct HelperEnding {
    std::string log;           ///< Its standard error, as valid UTF-8.
    std::optional<int> status; ///< As waitpid() gives it. Nothing if time ran out.
};

/// Runs a program to its end. One that outlasts `patience` is killed, and waited for in the
/// background, since it may be stuck in a driver.
HelperEnding run_helper(std::vector<std::string> command, std::chrono::seconds patience);

} // namespace npu::dpu
