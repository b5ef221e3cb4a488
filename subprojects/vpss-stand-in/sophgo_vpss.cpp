#include "channel.h"

using namespace vpss_stand_in;

constexpr RecordLayout kRecord{/*size=*/152,         /*format=*/8,
                               /*strides=*/32,       /*addresses=*/48,
                               /*right_margin=*/114, /*microseconds=*/120};

extern "C" {

int32_t CVI_VPSS_GetChnFrame(int32_t group, int32_t channel, void* record, int32_t milliseconds) {
    if (has_fault("no-drivers"))
        return -1;
    if (const Fault fault = lend(group, channel, milliseconds, kRecord, record))
        return static_cast<int32_t>(0xc0068000U | fault);
    put<uint32_t>(record, kRecord.format, has_fault("format") ? 2 : 19);
    return 0;
}

int32_t CVI_VPSS_ReleaseChnFrame(int32_t group, int32_t channel, const void* record) {
    return take_back(group, channel, kRecord, record);
}

} // extern "C"
