#pragma once

#include "backends/onnx/fields.h"
#include "model/backend.h"

namespace npu::onnx {

/// Notes in `signature` what the graph does by itself: scale its pixels, or drop weak objects.
/// Its metadata must have been read.
void read_graph_evidence(const protobuf::Message& message, const Initializers& initializers,
                         Signature& signature);

} // namespace npu::onnx
