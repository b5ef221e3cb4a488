#pragma once

#include <nlohmann/json_fwd.hpp>

#include "backends/vart/graph.h"

// An xmodel's parts, with the keys of `xdputil xmodel`.

namespace npu::cli {

/// The list that -l prints under "subgraphs".
nlohmann::ordered_json subgraphs_json(const xmodel::Graph& graph);

/// What --op prints.
nlohmann::ordered_json op_json(const xmodel::Op& op);
/// The same for every operator, each after its inputs.
nlohmann::ordered_json ops_json(const xmodel::Graph& graph);

} // namespace npu::cli
