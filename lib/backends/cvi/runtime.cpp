#include "backends/cvi/runtime.h"

#include <cerrno>
#include <mutex>

#include <unistd.h>

#include "backends/cvi/ion.h"
#include "base/dynamic_links.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "npu/error.h"

namespace npu::cvi {

namespace {

void* allocate_if_there_is_room(void* device, uint64_t size, int purpose, const char* name);

struct Runtime {
    Runtime() {
        DynamicLinks(library).divert_output();
        library.function<abi::SetMemAllocCallback>("CVI_RT_Global_SetMemAllocCallback")(
            allocate_if_there_is_room, library.function<abi::MemFree>("CVI_RT_MemFree"));
    }

    SharedLibrary library{"libcviruntime.so",
                          "On a board, add its folder (often /mnt/system/lib) to LD_LIBRARY_PATH. "
                          "On a PC, run the command with ./run emulate."};

    abi::RegisterModel* register_model =
        library.function<abi::RegisterModel>("CVI_NN_RegisterModel");
    abi::CloneModel* clone_model = library.function<abi::CloneModel>("CVI_NN_CloneModel");
    abi::CleanupModel* cleanup_model = library.function<abi::CleanupModel>("CVI_NN_CleanupModel");
    abi::SetConfig* set_config = library.function<abi::SetConfig>("CVI_NN_SetConfig");
    abi::GetInputOutputTensors* get_tensors =
        library.function<abi::GetInputOutputTensors>("CVI_NN_GetInputOutputTensors");
    abi::Forward* forward = library.function<abi::Forward>("CVI_NN_Forward");
    abi::MemAlloc* allocate = library.function<abi::MemAlloc>("CVI_RT_MemAlloc");

    std::mutex turn;
    std::string chip; ///< Of the first model that loaded.
};

Runtime& runtime() {
    // Never destroyed: an abandoned run may still use it when the process exits.
    static Runtime& instance = *new Runtime;
    return instance;
}

/// On a board, the runtime's own allocator aborts when memory runs out. Its callers cope with null.
void* allocate_if_there_is_room(void* device, uint64_t size, int /*purpose*/,
                                const char* /*name*/) {
    return ion_lacks(size) ? nullptr : runtime().allocate(device, size);
}

const char* advice_on(abi::Status status) {
    if (status == abi::kNoMemory)
        return "ION memory has run out: lower requests, or use a smaller model.";
    if (status == abi::kUnsupported)
        return "Unlike the simulator, a CV180x runs no layer on its CPU, and neither it nor a "
               "CV181x takes compressed instructions. Compile the model without those.";
    return "Its own message is in the system log.";
}

} // namespace

void require_runtime() {
    runtime();
    // The vendor's x86 build needs no device. The others abort without theirs.
#ifndef __x86_64__
    const char* chosen = g_getenv("TPU_DEV");
    for (const char* device : {chosen ? chosen : "/dev/cvi-tpu0", "/dev/ion"}) {
        if (access(device, R_OK | W_OK) != 0)
            throw Error(Error::Kind::NotFound, "Cannot open ", device, ": ", g_strerror(errno),
                        ". Load the TPU's kernel modules, and give this user access to it.");
    }
#endif
}

void close_instance(void* handle) {
    const std::lock_guard lock(runtime().turn);
    runtime().cleanup_model(handle);
}

void Instance::check(abi::Status status, const char* action) const {
    if (status == abi::kSuccess)
        return;
    throw Error(Error::Kind::Runtime, "The TPU runtime cannot ", action, " ", path_, " (code 0x",
                std::hex, status, "). ", advice_on(status));
}

Instance Instance::open(const std::string& path, const std::string& chip) {
    Instance instance(path);
    const std::lock_guard lock(runtime().turn);
    if (!runtime().chip.empty() && runtime().chip != chip)
        throw Error(Error::Kind::Model, path, " is compiled for the ", chip,
                    ", but this process has used a ", runtime().chip, " model, and the runtime ",
                    "serves one chip. Compile it for the ", runtime().chip, ".");

    // The instructions, which follow the weights, do not come from our allocator.
    if (ion_lacks(MappedFile(path, "model").bytes().size()))
        instance.check(abi::kNoMemory, "load");
    void* handle = nullptr;
    const abi::Status status = runtime().register_model(path.c_str(), &handle);
    if (status == abi::kInvalidArgument)
        throw Error(Error::Kind::Model, "The TPU runtime refuses ", path,
                    ", which is compiled for ", "the ", chip,
                    ". Compile it for this board's chip; if that is right, update ",
                    "libcviruntime.");
    instance.check(status, "load");
    instance.handle_.reset(handle);
    runtime().chip = chip;
    return instance;
}

Instance Instance::clone(int program, bool all_tensors) const {
    Instance copy(path_);
    const std::lock_guard lock(runtime().turn);
    void* handle = nullptr;
    check(runtime().clone_model(handle_.get(), &handle), "clone");
    copy.handle_.reset(handle);
    // Each clone starts at program 0.
    check(runtime().set_config(handle, abi::kProgramIndexOption, program), "choose a program of");
    if (all_tensors)
        check(runtime().set_config(handle, abi::kAllTensorsOption, 1), "trace");
    check(runtime().get_tensors(handle, &copy.inputs_, &copy.input_count_, &copy.outputs_,
                                &copy.output_count_),
          "allocate tensors for");
    return copy;
}

void Instance::run() {
    const std::lock_guard lock(runtime().turn);
    check(runtime().forward(handle_.get(), inputs_, input_count_, outputs_, output_count_), "run");
}

} // namespace npu::cvi
