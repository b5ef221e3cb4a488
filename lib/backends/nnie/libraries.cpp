#include "backends/nnie/libraries.h"

#include "npu/error.h"

namespace npu::nnie {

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
    return open_library("libmpi.so");
}

} // namespace npu::nnie
