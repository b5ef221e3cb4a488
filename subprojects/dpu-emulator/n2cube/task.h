#pragma once

#include "core/device.h"
#include "core/network.h"

namespace dpu_emulator {

int nodes_containing(const xir::Subgraph& part, const std::string& text);

/// A DNNDK task: a network, and tensors that are found by the names of their layers.
class Task {
public:
    struct Tensor {
        std::vector<std::string> nodes;
        Map* map;
        int pixel_stride;
        CachedMemory memory;
    };

    explicit Task(const xir::Subgraph& part);

    /// Null if no such node reads the picture, or writes an output. The layers "head(a)" and
    /// "head(b)" are one node with two tensors.
    Tensor* input(const std::string& node, int index);
    Tensor* output(const std::string& node, int index);

    /// False if the DPU hangs.
    bool run();

private:
    Tensor tensor_for(const xir::Tensor& tensor, const std::vector<const xir::Op*>& layers);
    void compute();

    Network network_;
    std::vector<Tensor> inputs_;
    std::vector<Tensor> outputs_;
};

} // namespace dpu_emulator
