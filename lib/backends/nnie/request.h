#pragma once

#include "backends/nnie/loaded_model.h"

namespace npu::nnie {

/// Takes one block of media memory for its tensors, its task buffers and its temporary buffer.
std::unique_ptr<Request> create_request(const LoadedModel& model);

} // namespace npu::nnie
