#include "devices/backends.h"

#include <algorithm>

#include "base/file.h"
#include "npu/error.h"

namespace npu::cli {

bool BackendState::takes(const std::string& model) const {
    return std::count(extensions.begin(), extensions.end(), extension_of(model)) > 0;
}

std::vector<BackendState> probe_backends(bool registers) {
    std::vector<BackendState> states;
    for (const KnownBackend& known : known_backends()) {
        BackendState& state = states.emplace_back(BackendState{known});
        try {
            choose_reader("", known.name);
            state.is_installed = true;
            if (const auto* backend = introspection_of(*choose_backend("", known.name).backend))
                state.report = backend->query(registers);
        } catch (const Error& error) {
            state.problem = error.what();
        }
    }
    return states;
}

std::string bundled_file(const std::string& name) {
    // An archive may lie anywhere.
    if (const char* folder = g_getenv("GST_NPU_DATA_DIR"))
        return concat(folder, "/", name);
    // In the build folder, a link beside the program leads to the sources.
    const GlibString program(g_file_read_link("/proc/self/exe", nullptr));
    const std::string link = folder_of(program ? program.get() : "/") + "/bundled";
    const GlibString sources(g_file_read_link(link.c_str(), nullptr));
    return concat(sources ? sources.get() : NPU_DATA_DIR, "/", name);
}

std::string bundled_model_for(const BackendState& backend) {
    for (const char* name : {"models/codes.onnx", "models/codes_cv181x.cvimodel"}) {
        if (backend.takes(name))
            return bundled_file(name);
    }
    return "";
}

} // namespace npu::cli
