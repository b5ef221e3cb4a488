#pragma once

#include "model/backend_loader.h"
#include "model/introspection.h"

namespace npu::cli {

struct BackendState : KnownBackend {
    RuntimeReport report{};
    std::string problem{}; ///< Why it cannot run models here.
    bool is_installed = false;

    bool takes(const std::string& model) const;
};

/// In order of preference. `registers` adds the state of the cores.
std::vector<BackendState> probe_backends(bool registers);

/// A path below the folder that holds the bundled models/ and media/.
std::string bundled_file(const std::string& name);

/// The backend's build of the bundled model, or empty if only the vendor's compiler can make one.
std::string bundled_model_for(const BackendState& backend);

} // namespace npu::cli
