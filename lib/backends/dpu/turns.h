#pragma once

#include <mutex>
#include <shared_mutex>
#include <string>

// A helper's run and this process's runs take turns. n2cube knows only its own process's jobs, and
// would start two on one core. And a run that queued behind a model that hangs would abort.

namespace npu::dpu {

/// Held during each run. Throws if a trial has left the DPU stuck.
[[nodiscard]] std::shared_lock<std::shared_mutex> share_dpu();

/// Waits for this process's runs, and holds back further ones while it lives.
class HelpersTurn {
public:
    HelpersTurn();

    /// `model` is the one that hung, or empty after a run that shows the DPU to work.
    void report_stuck_by(const std::string& model);

private:
    std::unique_lock<std::mutex> gate_;
    std::unique_lock<std::shared_mutex> runs_;
    std::string& stuck_by_;
};

} // namespace npu::dpu
