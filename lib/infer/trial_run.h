#pragma once

#include "infer/request_pool.h"
#include "model/description.h"

namespace npu {

/// Runs a model on a test picture, so that decoders can see what its outputs do.
/// The tensors last as long as this does.
class TrialRun {
public:
    explicit TrialRun(std::shared_ptr<RequestPool> pool) : pool_(std::move(pool)) {}

    std::vector<TensorView> operator()(const Description& model);

private:
    std::shared_ptr<RequestPool> pool_;
    Outputs outputs_;
};

} // namespace npu
