#pragma once

#include "model/description.h"
#include "npu/results.h"

// What the rest of the product relies on, of whatever a reader or a decoder returns.

namespace npu::fuzz {

bool is_utf8(std::string_view text);

/// Its size can be computed, and its values mean something.
void check_tensor(const TensorInfo& tensor);

void check_statements(const Statements& stated);

/// Takes a model as far as loading would, with no runtime. Nothing if only a run tells its outputs.
std::optional<Description> check_model(Signature signature, const Statements& given = {});

/// `area` is the part of the frame that the model saw.
void check_results(const Results& results, const Rect& area);

} // namespace npu::fuzz
