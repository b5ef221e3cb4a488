#include "boards/board.h"

#include "base/shared_library.h"

namespace npu::board {

Board& find_board() {
    std::string failures;
    for (const char* name : {"sophgo", "hisilicon"}) {
        try {
            const SharedLibrary module(
                module_path(concat("boards/", name, "/lib", name, "-board.so")),
                "Build gst-npu with -Dvpss=enabled.");
            return *module.function<decltype(npu_board)>("npu_board")();
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::NotFound)
                throw;
            failures += concat(" ", error.what());
        }
    }
    throw Error(Error::Kind::NotFound, "Neither Sophgo's nor HiSilicon's media libraries are here.",
                failures);
}

} // namespace npu::board
