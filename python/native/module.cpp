// The extension gst_npu._gst_npu. Users see only the classes of the package around it.

#include <dlfcn.h>

#include "base/file.h"
#include "base/handles.h"
#include "native/arrays.h"
#include "native/decoders.h"
#include "native/images.h"
#include "native/pipeline.h"
#include "native/results.h"
#include "npu/network.h"

namespace npu::python {

namespace {

const char* name_of(Error::Kind kind) {
    switch (kind) {
    case Error::Kind::NotFound:
        return "not-found";
    case Error::Kind::Model:
        return "model";
    case Error::Kind::Settings:
        return "settings";
    case Error::Kind::Write:
        return "write";
    case Error::Kind::Runtime:
        break;
    }
    return "runtime";
}

void translate(std::exception_ptr thrown) {
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        const py::handle type = class_named("Error");
        const py::object kind = class_named("ErrorKind")(name_of(error.kind()));
        PyErr_SetObject(type.ptr(), type(text_to_python(error.what()), kind).ptr());
    }
}

/// Loads the plugin that was built with these libraries. It takes the place of any other gst-npu
/// in GStreamer's registry, which would bind to them too, whatever its version.
void load_plugin() {
    GlibError error;
    if (!gst_init_check(nullptr, nullptr, error.out()))
        throw Error(Error::Kind::Runtime, "GStreamer cannot start: ", error->message);
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(results_of), &library);
    const std::string folder = folder_of(library.dli_fname);
    const std::string installed = folder + "/gstreamer-1.0/libgstnpu.so";
    const std::string built = folder + "/../libgstnpu.so";
    const std::string& path = file_exists(installed) || !file_exists(built) ? installed : built;
    if (!gst::Ref<GstPlugin>(gst_plugin_load_file(path.c_str(), error.out())))
        throw Error(Error::Kind::NotFound, "Cannot load the gst-npu plugin: ", error->message,
                    ". Install gst-npu again.");
}

std::unique_ptr<Network> open_network(const std::string& model, const std::string& backend,
                                      const std::string& labels, int threads,
                                      const py::dict& settings) {
    NetworkOptions options;
    options.backend = backend;
    options.labels = labels;
    options.threads = threads;
    options.settings = settings_from(settings, Source::User);
    std::unique_ptr<Network> network;
    without_gil([&] { network = std::make_unique<Network>(model, options); });
    return network;
}

py::object run(Network& network, const HeldImage& held) {
    Results results;
    try {
        without_gil([&] { results = network.run(held.image); });
    } catch (const Error& error) {
        take_raised().rethrow_for(error);
        throw;
    }
    return to_python(results);
}

py::object infer(Network& network, const HeldImage& held) {
    const auto outputs = std::make_shared<Outputs>();
    without_gil([&] { *outputs = network.infer(held.image); });
    return to_python(outputs);
}

py::list warnings_of(const Network& network) {
    std::vector<std::string> warnings;
    without_gil([&] { warnings = network.warnings(); });
    py::list texts;
    for (const std::string& warning : warnings)
        texts.append(text_to_python(warning));
    return texts;
}

void bind(py::module_& module) {
    py::register_local_exception_translator(translate);
    module.def("version", [] { return NPU_VERSION; });
    module.def("load_plugin", [] { without_gil(load_plugin); });
    module.def("prepare_for_exit", prepare_for_exit);

    bind_arrays(module);
    bind_images(module);
    bind_decoders(module);
    bind_pipeline(module);
    py::class_<Network>(module, "Network")
        .def(py::init(&open_network))
        .def("run", run)
        .def("infer", infer)
        .def("warnings", warnings_of);
}

} // namespace

} // namespace npu::python

PYBIND11_MODULE(_gst_npu, module) {
    npu::python::bind(module);
}
