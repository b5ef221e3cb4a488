#include "cli/subgraph.h"

#include <glib.h>

#include "cli/command.h"
#include "model/backend_loader.h"

namespace npu::cli {

void declare_subgraph_option(Options& options, int& index) {
    options.integer("subgraph,i", "One DPU subgraph of an xmodel, as inspect numbers it", 0,
                    G_MAXINT, index);
}

std::unique_ptr<SubgraphModel> open_subgraph(const StageSettings& settings, int index) {
    const auto* backend =
        introspection_of(*choose_backend(settings.model, settings.backend).backend);
    const LoadOptions options{{}, settings.threads, settings.requests, settings.requests};
    auto model = backend ? backend->load_subgraph({settings.model}, index, options) : nullptr;
    if (!model)
        throw UsageError(settings.model, " has no subgraphs. --subgraph is for .xmodel files.");
    return model;
}

} // namespace npu::cli
