#pragma once

#include <map>
#include <optional>

#include "npu/tensor.h"

namespace npu::cli {

/// Which layer feeds which.
struct LayerGraph {
    struct Node {
        std::string name;
        std::vector<size_t> users{};
        size_t rank = 0;         ///< In the order in which the layers run.
        std::optional<int> id{}; ///< The NNIE mapper's, which its simulator puts in file names.
        Dims shape{};            ///< Empty if it is not known.
    };

    std::vector<Node> nodes;
    std::map<std::string, size_t> places; ///< By name, and by plain_name().

    std::optional<size_t> find(std::string_view name) const;
};

/// Reads an ONNX model, or the NNIE mapper's cnn_net_tree.dot.
LayerGraph read_layer_graph(const std::string& path);

} // namespace npu::cli
