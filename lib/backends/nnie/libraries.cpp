#include "backends/nnie/libraries.h"

#include <mutex>

#include "backends/nnie/abi.h"
#include "base/dynamic_links.h"
#include "npu/error.h"

namespace npu::nnie {

namespace {

/// The encoders and the display make pools too.
constexpr uint32_t kMostPools = 128;

} // namespace

SharedLibrary open_library(const char* name) {
    return {name,
            "Put the folder with the libraries of the board's HiSilicon SDK in LD_LIBRARY_PATH.",
            SharedLibrary::Symbols::Global};
}

SharedLibrary open_mpi() {
    // The vendor's libraries do not name what they need, so that must be there before them.
    for (const char* name : {"libm.so.6", "libpthread.so.0", "libsecurec.so", "libsec_shared.so",
                             "libVoiceEngine.so", "libupvqe.so", "libdnvqe.so"}) {
        try {
            open_library(name);
        } catch (const Error&) {
            // No SDK has them all. If one is missed, libmpi fails with the name of the symbol.
        }
    }
    SharedLibrary mpi = open_library("libmpi.so");
    DynamicLinks(mpi).divert_output();
    return mpi;
}

int32_t join_media_system(const SharedLibrary& mpi) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto start_system = mpi.function<decltype(abi::HI_MPI_SYS_Init)>("HI_MPI_SYS_Init");
    if (start_system() == abi::kSuccess)
        return abi::kSuccess;

    // The system wants a common pool of video buffers, though we take none. If another program sets
    // up its own at this moment, these two calls fail and the last one succeeds.
    abi::Pools pools{};
    pools.max_count = kMostPools;
    pools.common[0].block_size = 4096;
    pools.common[0].block_count = 1;
    mpi.function<decltype(abi::HI_MPI_VB_SetConfig)>("HI_MPI_VB_SetConfig")(&pools);
    mpi.function<decltype(abi::HI_MPI_VB_Init)>("HI_MPI_VB_Init")();
    return start_system();
}

} // namespace npu::nnie
