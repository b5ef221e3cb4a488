#include "boards/sophgo/sdk.h"

#include <algorithm>

#include "base/dynamic_links.h"
#include "base/text.h"

namespace npu::board::sophgo {

namespace {

constexpr char kAdvice[] =
    "Put the folder with Sophgo's libraries, often /mnt/system/usr/lib, in LD_LIBRARY_PATH.";
constexpr char kKnownSdks[] =
    "gst-npu fits the libraries of Milk-V's first and second SDK, as on the Duo, LicheeRV Nano, "
    "MaixCAM and reCamera. Use such an image.";
constexpr std::byte kUnwritten{0xa5};

SharedLibrary open_system() {
    try {
        // On RISC-V, libsys uses it without naming it.
        SharedLibrary("libatomic.so.1", "", SharedLibrary::Symbols::Global);
    } catch (const MissingLibrary&) {
        // On Arm it does not.
    }
    return open_library({"libsys.so"});
}

} // namespace

SharedLibrary open_library(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        try {
            // The libraries hardly name what they need, and some need each other.
            SharedLibrary library(name, kAdvice, SharedLibrary::Symbols::Mutual);
            const DynamicLinks links(library);
            // The first call would crash, since nothing resolves this symbol.
            if (links.imports("CVI_MSG_SendSync"))
                throw Error(Error::Kind::Settings, name, " is of an SDK that runs the camera on ",
                            "the chip's second core. ", kKnownSdks);
            links.divert_output();
            return library;
        } catch (const MissingLibrary&) {
            // Another SDK has another name.
        }
    }
    throw MissingLibrary(Error::Kind::NotFound, "Cannot find ", join(names, " or "), ". ", kAdvice);
}

Record marked_record() {
    Record record;
    std::fill(std::begin(record.bytes), std::end(record.bytes), kUnwritten);
    return record;
}

void expect_size(const Record& record, size_t size, const char* structure) {
    size_t written = sizeof record.bytes;
    while (written > 0 && record.bytes[written - 1] == kUnwritten)
        --written;
    // Its last bytes may have the mark's value by chance.
    if ((written + 3) / 4 * 4 != size)
        throw Error(Error::Kind::Settings, "The ", structure, " of this board's SDK has ", written,
                    " bytes, not ", size, ". ", kKnownSdks);
}

Media::Media() : system(open_system()), vpss(open_library({"libvpss.so", "libvpu.so"})) {}

const Media& media() {
    return opened<Media>();
}

const Codecs& codecs() {
    return opened<Codecs>();
}

} // namespace npu::board::sophgo
