#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace npu::dpu {

struct HelperEnding {
    std::string log;           ///< Its standard error, as valid UTF-8.
    std::optional<int> status; ///< As waitpid() gives it. Nothing if time ran out.
};

/// Runs a program to its end. One that outlasts `patience` is killed, and waited for in the
/// background, since it may be stuck in a driver. Its standard input ends once `may_go_on` is true
/// of what it has printed.
HelperEnding run_helper(std::vector<std::string> command, std::chrono::seconds patience,
                        const std::function<bool(const std::string& log)>& may_go_on = {});

} // namespace npu::dpu
