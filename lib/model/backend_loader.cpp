#include "model/backend_loader.h"

#include <algorithm>
#include <mutex>

#include "base/file.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu {

namespace {

struct Module {
    const char* name;
    const char* extensions;
    bool built;
};

// In order of preference.
constexpr Module kModules[] = {
#include "backends/modules.inc"
};

struct Registry {
    std::mutex mutex;
    std::map<std::string, const Backend*> backends;
};

Registry& registry() {
    static Registry instance;
    return instance;
}

std::string path_of(const Module& module) {
    return module_path(concat("backends/", module.name, "/lib", module.name, "-backend.so"));
}

const Backend* open_module(const std::string& name) {
    std::vector<const char*> names;
    for (const Module& module : kModules) {
        names.push_back(module.name);
        if (module.name != name)
            continue;
        if (!module.built && name == "replay")
            throw Error(Error::Kind::NotFound, "Replaying needs a build with -Dtools=enabled.");
        if (!module.built)
            throw Error(Error::Kind::NotFound, "gst-npu was built without its ", name,
                        " backend. Install that runtime and build with -D", name, "=enabled.");
        if (!file_exists(path_of(module)))
            throw Error(Error::Kind::NotFound, "The ", name, " backend is not installed: there is ",
                        "no ", path_of(module), ". Install the package gst-npu-", name, ".");
        const SharedLibrary library(path_of(module),
                                    "Install what the " + name + " backend lacks.");
        return library.function<decltype(npu_backend)>("npu_backend")();
    }
    throw Error(Error::Kind::Settings, "There is no backend \"", name, "\". Set backend to one of ",
                join(names, ", "), ", or leave it unset.");
}

enum class Need { Reader, Runtime };

const Backend* usable_backend(const std::string& name, Need need) {
    const std::lock_guard lock(registry().mutex);
    auto& backends = registry().backends;
    if (backends.count(name) == 0)
        backends.emplace(name, open_module(name));
    if (need == Need::Runtime)
        backends[name]->require_runtime();
    return backends[name];
}

ChosenBackend choose(const std::string& model_path, const std::string& name, Need need) {
    if (!name.empty())
        return {lower_case(name), usable_backend(lower_case(name), need), ""};

    std::vector<std::string> failures;
    std::vector<std::string_view> known;
    for (const Module& module : kModules) {
        for (const auto extension : words(module.extensions, " ")) {
            if (std::count(known.begin(), known.end(), extension) == 0)
                known.push_back(extension);
            if (extension != extension_of(model_path))
                continue;
            try {
                return {module.name, usable_backend(module.name, need), join(failures, " ")};
            } catch (const Error& error) {
                failures.emplace_back(error.what());
            }
        }
    }
    if (failures.empty())
        throw Error(Error::Kind::Model, model_path, " is not a known kind of model. Use a ",
                    join(known, ", "),
                    " file, or set backend. Export a PyTorch model to ONNX first.");
    throw Error(Error::Kind::NotFound, "Nothing here can run ", model_path, ". ",
                join(failures, " "));
}

} // namespace

ChosenBackend choose_backend(const std::string& model_path, const std::string& name) {
    return choose(model_path, name, Need::Runtime);
}

ChosenBackend choose_reader(const std::string& model_path, const std::string& name) {
    return choose(model_path, name, Need::Reader);
}

std::vector<KnownBackend> known_backends() {
    std::vector<KnownBackend> known;
    for (const Module& module : kModules) {
        const auto extensions = words(module.extensions, " ");
        known.push_back({module.name, {extensions.begin(), extensions.end()}});
    }
    return known;
}

void register_backend(const std::string& name, const Backend& backend) {
    const std::lock_guard lock(registry().mutex);
    registry().backends[name] = &backend;
}

} // namespace npu
