#include "boards/board.h"

#include "base/shared_library.h"

namespace npu::board {

namespace {

[[noreturn]] void refuse(const Board& board, const char* part) {
    throw Error(Error::Kind::Settings, "gst-npu cannot use the ", part, " of a ", board.name(),
                " chip. Use an element that works on the CPU.");
}

} // namespace

std::unique_ptr<FramePool> Board::make_pool(const VideoMode& /*mode*/, int /*count*/) {
    refuse(*this, "memory pools");
}

std::unique_ptr<Encoder> Board::open_encoder(const EncoderSettings& /*settings*/) {
    refuse(*this, "encoder");
}

std::unique_ptr<Display> Board::open_display() {
    refuse(*this, "display");
}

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
