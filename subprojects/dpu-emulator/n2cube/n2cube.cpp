// A stand-in for libn2cube 4.2, with its linkage and its ways of failing. It cannot run machine
// code, so the code section of a kernel must hold the same network as an xmodel.

#include <climits>
#include <cmath>
#include <cstdio>

#include "model_file.h"
#include "task.h"

// These two names are part of the mangled symbols.
struct dpu_kernel {
    std::string name;
    std::string abi; ///< Its minor and major number, in 16 bits each.
    int users = 0;
    std::unique_ptr<xir::Graph> graph;
    const xir::Subgraph* part = nullptr;
};

struct dpu_task : dpu_emulator::Task {
    explicit dpu_task(const dpu_kernel& owner) : Task(*owner.part), kernel(owner) {}

    const dpu_kernel& kernel;
};

namespace {

using dpu_emulator::settings;
using dpu_emulator::Task;

bool returns_codes = false;
bool is_open = false;
std::map<std::string, dpu_kernel> kernels;

/// For the faults that end the process in either error mode.
[[noreturn]] void fail(const std::string& message) {
    std::fprintf(stderr, "[DNNDK] %s\n", message.c_str());
    std::exit(-1);
}

void complain(const std::string& message) {
    if (!returns_codes)
        fail(message);
}

Task::Tensor& found(const dpu_task& task, Task::Tensor* tensor, const std::string& node) {
    // In a kernel of this ABI, a part of a node's name finds it.
    constexpr std::string_view kAbi16("\6\0\1\0", 4);
    if (task.kernel.abi == kAbi16 && dpu_emulator::nodes_containing(*task.kernel.part, node) > 1)
        fail("Multiply Node exist with name " + node);
    if (!tensor)
        fail("Invalid Node name " + node);
    return *tensor;
}

void read_graph(dpu_kernel& kernel, const std::string& code) {
    // An xmodel begins with its name: field 1, of bytes.
    if (code[0] != '\n')
        fail("the stand-in cannot run the machine code of the kernel " + kernel.name);
    kernel.graph = xir::Graph::deserialize_from_string(code);
    for (const xir::Subgraph* part : kernel.graph->get_root_subgraph()->get_children()) {
        if (part->get_attr<std::string>("device") == "DPU")
            kernel.part = part;
    }

    // The real library, too, loads a kernel for another DPU in silence when it returns codes.
    const uint64_t own = settings().fingerprint;
    if (own != 0 && kernel.part->has_attr("dpu_fingerprint") &&
        kernel.part->get_attr<uint64_t>("dpu_fingerprint") != own)
        complain("DPU configuration mismatch for kernel " + kernel.name);
}

} // namespace

#pragma GCC visibility push(default)

extern "C" {

char vitisKernelPath[PATH_MAX];

int dpuSetExceptionMode(int mode) {
    returns_codes = mode == 1;
    return 0;
}

const char* dpuGetExceptionMessage(int code) {
    return code == -1 ? "The parameter is null" : "a fault of the stand-in";
}

int dpuOpen() {
    // The build for XRT has a voice of its own, on standard output.
    if (const char* path = dpu_emulator::missing_firmware("DPU_XCLBIN_PATH")) {
        std::printf("[DNNDK_XRT] Invalid bitstream: %s\n", path);
        std::exit(-1);
    }
    if (settings().cores == 0)
        fail("fail to open DPU device");
    // Registers that read as all ones hold no signature.
    is_open = settings().fingerprint != UINT64_MAX;
    return is_open ? 0 : -1;
}

} // extern "C"

dpu_kernel* dpuLoadKernel(const char* name) {
    if (!is_open)
        fail("dpuOpen was not called");
    if (kernels.count(name) == 0) {
        const std::string code = dpu_emulator::find_section(vitisKernelPath, name, "code");
        if (code.empty()) {
            complain(std::string("no library holds the kernel ") + name);
            return nullptr;
        }
        kernels[name].name = name;
        kernels[name].abi =
            dpu_emulator::find_section(vitisKernelPath, name, "metadata").substr(36, 4);
        read_graph(kernels[name], code);
    }
    ++kernels[name].users;
    return &kernels[name];
}

int dpuDestroyKernel(dpu_kernel* kernel) {
    if (--kernel->users == 0)
        kernels.erase(kernels.find(kernel->name));
    return 0;
}

dpu_task* dpuCreateTask(dpu_kernel* kernel, int /*mode*/) {
    try {
        return new dpu_task(*kernel);
    } catch (const std::exception& error) {
        fail(error.what());
    }
}

int dpuRunTask(dpu_task* task) {
    if (!task->run())
        fail("DPU timeout");
    return 0;
}

int dpuDestroyTask(dpu_task* task) {
    delete task;
    return 0;
}

#define TENSOR_QUERY(Result, Name, side, answer)                                                   \
    Result Name(dpu_task* task, const char* node, int index) {                                     \
        Task::Tensor& tensor = found(*task, task->side(node, index), node);                        \
        return answer;                                                                             \
    }

TENSOR_QUERY(int8_t*, dpuGetInputTensorAddress, input, tensor.memory.cpu())
TENSOR_QUERY(int, dpuGetInputTensorHeight, input, tensor.map->height)
TENSOR_QUERY(int, dpuGetInputTensorWidth, input, tensor.map->width)
TENSOR_QUERY(int, dpuGetInputTensorChannel, input, tensor.map->channels)
TENSOR_QUERY(float, dpuGetInputTensorScale, input, std::ldexp(1.F, tensor.map->fix_point))
TENSOR_QUERY(int8_t*, dpuGetOutputTensorAddress, output, tensor.memory.cpu())
TENSOR_QUERY(int, dpuGetOutputTensorHeight, output, tensor.map->height)
TENSOR_QUERY(int, dpuGetOutputTensorWidth, output, tensor.map->width)
TENSOR_QUERY(int, dpuGetOutputTensorChannel, output, tensor.map->channels)
TENSOR_QUERY(float, dpuGetOutputTensorScale, output, std::ldexp(1.F, -tensor.map->fix_point))

#pragma GCC visibility pop
