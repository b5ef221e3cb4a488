#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "npu/error.h"

namespace npu::xmodel {

/// Locks the file as VART does, but never waits. Gives the other process that holds it, if any.
std::optional<pid_t> lock_or_find_holder(int file);

Error dpu_is_held_by(pid_t holder);

/// Another process may take the DPU between a trial and our own load, and VART would then wait for
/// ever. So we take its locks first. They belong to the process, and VART then gets them at once.
class DeviceClaim {
public:
    explicit DeviceClaim(const std::vector<std::string>& paths);
    DeviceClaim(const DeviceClaim&) = delete;
    DeviceClaim& operator=(const DeviceClaim&) = delete;
    ~DeviceClaim();

    /// Comes before each runner, since VART unlocks with its last. Throws if the DPU is another's.
    void take() const;

private:
    std::vector<int> files_;
};

} // namespace npu::xmodel
