#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "backends/nnie/abi.h"

namespace npu::nnie {

/// How long one task may take: GST_NPU_NNIE_TIMEOUT milliseconds, or else ten seconds.
std::chrono::milliseconds task_timeout();

/// A place in the queue of the core that this process loads least. Equal cores take turns.
class CoreTurn {
public:
    explicit CoreTurn(int core_count);
    CoreTurn(const CoreTurn&) = delete;
    CoreTurn& operator=(const CoreTurn&) = delete;
    ~CoreTurn();

    uint32_t core() const { return core_; }

    /// Returns when the task has ended. It is given `timeout` for itself and for each task that
    /// may be ahead of it. `action` completes "NNIE cannot ...".
    void wait(abi::Task task, std::chrono::milliseconds timeout, const std::string& action) const;

private:
    uint32_t core_;
};

} // namespace npu::nnie
