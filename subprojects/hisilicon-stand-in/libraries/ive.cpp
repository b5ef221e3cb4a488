// libive, for a PC.

#include "drivers/drivers.h"

using namespace stand_in;

extern "C" {

Status HI_MPI_IVE_CSC(int32_t* task, const void* from, const void* to, const uint32_t* mode,
                      uint32_t /*interrupts*/) {
    return ive::convert(task, from, to, *mode);
}

Status HI_MPI_IVE_Query(int32_t task, uint32_t* is_done, uint32_t /*waits*/) {
    return ive::query(task, is_done);
}

} // extern "C"
