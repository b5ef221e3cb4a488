#include "boards/hisilicon/sdk.h"

#include "npu/error.h"

namespace npu::board::hisilicon {

void check_driver(Status status, const char* module, const char* action, const char* advice) {
    if (is(status, Fault::NotReady))
        throw Error(Error::Kind::NotFound, "The board cannot ", action, ", since /dev/", module,
                    " is not ready. Load the SDK's ", module, " kernel module, and run as root.");
    check(status, action, advice);
}

const Media& media() {
    return opened<Media>();
}

void join_media_system() {
    check_driver(nnie::join_media_system(media().mpi), "sys", "start its media system");
}

} // namespace npu::board::hisilicon
