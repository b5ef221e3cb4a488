#pragma once

#include <string>

#include "backends/cvi/abi.h"
#include "base/handle.h"

// libcviruntime, opened at run time. All calls take turns: there is one TPU, and all models of a
// process share one scratch buffer, which the runtime guards for only part of a run.

namespace npu::cvi {

/// Throws if the library or the device is missing.
void require_runtime();

void close_instance(void* handle);

/// A loaded model or a clone, with its own inputs and outputs.
class Instance {
public:
    /// Refuses a model for another chip than the process has used, on which the runtime crashes.
    static Instance open(const std::string& path, const std::string& chip);

    /// Shares the weights, and has the tensors of `program`, which must exist.
    /// With `all_tensors`, its outputs are all that no later layer overwrites.
    Instance clone(int program, bool all_tensors = false) const;
    void run();

    int input_count() const { return input_count_; }
    int output_count() const { return output_count_; }
    const abi::Tensor& input() const { return inputs_[0]; }
    const abi::Tensor& output(size_t index) const { return outputs_[index]; }

private:
    explicit Instance(std::string path) : path_(std::move(path)) {}

    void check(abi::Status status, const char* action) const;

    std::string path_;
    Handle<void, close_instance> handle_;
    abi::Tensor* inputs_ = nullptr;
    abi::Tensor* outputs_ = nullptr;
    int32_t input_count_ = 0;
    int32_t output_count_ = 0;
};

} // namespace npu::cvi
