#include "channel.h"

using namespace vpss_stand_in;

extern "C" {

void* CVI_SYS_MmapCache(uint64_t physical, uint32_t size) {
    return map(physical, size);
}

int32_t CVI_SYS_IonInvalidateCache(uint64_t physical, void* mapped, uint32_t size) {
    return invalidate(physical, mapped, size);
}

int32_t CVI_SYS_Munmap(void* mapped, uint32_t size) {
    return unmap(mapped, size);
}

int32_t CVI_SYS_GetCurPTS(uint64_t* microseconds) {
    return tell_time(microseconds);
}

} // extern "C"
