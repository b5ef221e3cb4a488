#pragma once

#include <nlohmann/json_fwd.hpp>

#include "inspect/inspection.h"

namespace npu::cli {

/// The target, the tensors, each setting with its source, and likely mistakes.
void print_report(const Inspection& found);
nlohmann::ordered_json report_json(const Inspection& found);

/// A table of what subgraphs_json() gives.
void print_subgraphs(const nlohmann::ordered_json& subgraphs);

} // namespace npu::cli
