#pragma once

#include "cli/options.h"
#include "infer/stage.h"
#include "model/introspection.h"

namespace npu::cli {

inline constexpr int kWholeModel = -1;

/// --subgraph, or -i as in xdputil.
void declare_subgraph_option(Options& options, int& index);

/// Loads one part of a model, for `settings.requests` requests. It needs no description, since its
/// input may be no picture.
std::unique_ptr<SubgraphModel> open_subgraph(const StageSettings& settings, int index);

} // namespace npu::cli
