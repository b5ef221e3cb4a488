#pragma once

#include <map>

#include <xir/graph/graph.hpp>

#include "core/device.h"
#include "core/layer.h"

namespace dpu_emulator {

/// Interprets the operators of a DPU subgraph, or of a whole graph. Machine code is ignored.
class Network {
public:
    /// Throws Refusal.
    explicit Network(const xir::Subgraph& subgraph);

    const std::vector<const xir::Tensor*>& inputs() const { return inputs_; }
    const std::vector<const xir::Tensor*>& outputs() const { return outputs_; }
    Map& map_of(const xir::Tensor* tensor);

    void run();

private:
    void add(const xir::Op& op, const xir::Subgraph& part);

    Reservation memory_;
    std::vector<const xir::Tensor*> inputs_;
    std::vector<const xir::Tensor*> outputs_;
    std::map<const xir::Tensor*, Map> maps_;
    std::vector<Layer> layers_;
    bool has_run_ = false;
};

} // namespace dpu_emulator
