#include "backends/nnie/sdk.h"

#include "backends/nnie/libraries.h"
#include "npu/error.h"

namespace npu::nnie {

namespace {

Sdk open_sdk() {
    const SharedLibrary mpi = open_mpi();
    const SharedLibrary nnie = open_library("libnnie.so");
#define NPU_FIND(library, name) library.function<decltype(abi::name)>(#name)
    return {
        NPU_FIND(mpi, HI_MPI_SYS_MmzAlloc_Cached),   NPU_FIND(mpi, HI_MPI_SYS_MmzFlushCache),
        NPU_FIND(mpi, HI_MPI_SYS_MmzFree),           NPU_FIND(nnie, HI_MPI_SVP_NNIE_LoadModel),
        NPU_FIND(nnie, HI_MPI_SVP_NNIE_UnloadModel), NPU_FIND(nnie, HI_MPI_SVP_NNIE_GetTskBufSize),
        NPU_FIND(nnie, HI_MPI_SVP_NNIE_AddTskBuf),   NPU_FIND(nnie, HI_MPI_SVP_NNIE_RemoveTskBuf),
        NPU_FIND(nnie, HI_MPI_SVP_NNIE_Forward),     NPU_FIND(nnie, HI_MPI_SVP_NNIE_Query),
    };
#undef NPU_FIND
}

const char* explain(abi::Status status) {
    using abi::Fault;
    if (is(status, Fault::NotReady))
        return "its driver is not ready. Load the SDK's kernel modules (on OpenIPC: modprobe "
               "open_nnie), and check the access to "
               "/dev/nnie, /dev/sys and /dev/mmz_userdev.";
    if (is(status, Fault::QueueFull) || is(status, Fault::Busy))
        return "it is busy. Lower requests, or stop other programs that use it.";
    if (is(status, Fault::CoreTimeout))
        return "the core timed out. Reload the NNIE kernel module, or restart the board.";
    if (is(status, Fault::BadInstructions))
        return "the core rejected the model's instructions. Compile the model again with the "
               "nnie_mapper of the board's SDK.";
    return "the SDK refused. Its reason is on standard error or in /dev/logmpp.";
}

} // namespace

const Sdk& sdk() {
    static const Sdk functions = open_sdk();
    return functions;
}

void start_media_system() {
    sdk();
    check(join_media_system(open_library("libmpi.so")), "start");
}

void check(abi::Status status, std::string_view action) {
    if (status == abi::kSuccess)
        return;
    throw Error(is(status, abi::Fault::NotReady) ? Error::Kind::NotFound : Error::Kind::Runtime,
                "NNIE cannot ", action, " (error 0x", std::hex, static_cast<uint32_t>(status),
                "): ", explain(status));
}

} // namespace npu::nnie
