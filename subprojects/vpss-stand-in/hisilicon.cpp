#include "channel.h"

using namespace vpss_stand_in;

constexpr RecordLayout kRecord{/*size=*/352,         /*format=*/12,
                               /*strides=*/44,       /*addresses=*/120,
                               /*right_margin=*/222, /*microseconds=*/240};
constexpr size_t kCompression = 20;

extern "C" {

int32_t HI_MPI_VPSS_GetChnFrame(int32_t group, int32_t channel, void* record,
                                int32_t milliseconds) {
    const Fault fault =
        has_fault("no-drivers") ? kNotReady : lend(group, channel, milliseconds, kRecord, record);
    if (fault)
        return static_cast<int32_t>(0xa0078000U | fault);
    put<uint32_t>(record, kRecord.format, has_fault("format") ? 25 : 26);
    put<uint32_t>(record, kCompression, has_fault("compressed"));
    return 0;
}

int32_t HI_MPI_VPSS_ReleaseChnFrame(int32_t group, int32_t channel, const void* record) {
    return take_back(group, channel, kRecord, record);
}

void* HI_MPI_SYS_MmapCache(uint64_t physical, uint32_t size) {
    return map(physical, size);
}

int32_t HI_MPI_SYS_MflushCache(uint64_t physical, void* mapped, uint32_t size) {
    return invalidate(physical, mapped, size);
}

int32_t HI_MPI_SYS_Munmap(void* mapped, uint32_t size) {
    return unmap(mapped, size);
}

int32_t HI_MPI_SYS_GetCurPTS(uint64_t* microseconds) {
    return tell_time(microseconds);
}

} // extern "C"
