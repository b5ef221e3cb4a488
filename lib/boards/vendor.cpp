#include "boards/vendor.h"

#include "npu/error.h"

namespace npu::board {

void check(Status status, const char* action, const char* advice) {
    if (status != 0)
        throw Error(Error::Kind::Runtime, "The board cannot ", action, " (error 0x", std::hex,
                    static_cast<uint32_t>(status), "). ", advice);
}

} // namespace npu::board
