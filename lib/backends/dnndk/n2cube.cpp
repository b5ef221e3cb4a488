#include "backends/dnndk/n2cube.h"

#include "base/shared_library.h"
#include "npu/error.h"

namespace npu::dnndk {

namespace {

SharedLibrary open_library() {
    constexpr char kAdvice[] = "On a board, install the DNNDK runtime of Vitis AI 1.0 to 1.3. On a "
                               "PC, run the command with ./run emulate.";
    try {
        return {"libn2cube.so.4", kAdvice};
    } catch (const MissingLibrary&) {
        // Release 1.0 has no version in its name.
        return {"libn2cube.so", kAdvice};
    }
}

class Binder {
public:
    template <typename T>
    void plain(T*& target, const std::string& name) const {
        target = library_.function<T>(name.c_str());
    }

    /// Most of the API has C++ linkage. `parameters` is their Itanium mangling.
    template <typename T>
    void mangled(T*& target, const std::string& name, const char* parameters) const {
        plain(target, concat("_Z", name.size(), name, parameters));
    }

    void tensors(N2cube::Tensors& queries, const std::string& stem) const {
        constexpr char kTaskNodeIndex[] = "P8dpu_taskPKci";
        mangled(queries.address, stem + "Address", kTaskNodeIndex);
        mangled(queries.height, stem + "Height", kTaskNodeIndex);
        mangled(queries.width, stem + "Width", kTaskNodeIndex);
        mangled(queries.channels, stem + "Channel", kTaskNodeIndex);
        mangled(queries.scale, stem + "Scale", kTaskNodeIndex);
    }

private:
    SharedLibrary library_ = open_library();
};

N2cube load() {
    const Binder bind;
    N2cube api{};
    bind.plain(api.set_error_mode, "dpuSetExceptionMode");
    bind.plain(api.message_of, "dpuGetExceptionMessage");
    bind.plain(api.open, "dpuOpen");
    bind.plain(api.search_prefix, "vitisKernelPath");
    bind.mangled(api.load_kernel, "dpuLoadKernel", "PKc");
    bind.mangled(api.destroy_kernel, "dpuDestroyKernel", "P10dpu_kernel");
    bind.mangled(api.create_task, "dpuCreateTask", "P10dpu_kerneli");
    bind.mangled(api.run_task, "dpuRunTask", "P8dpu_task");
    bind.mangled(api.destroy_task, "dpuDestroyTask", "P8dpu_task");
    bind.tensors(api.inputs, "dpuGetInputTensor");
    bind.tensors(api.outputs, "dpuGetOutputTensor");
    return api;
}

} // namespace

const N2cube& n2cube() {
    static const N2cube api = load();
    return api;
}

} // namespace npu::dnndk
