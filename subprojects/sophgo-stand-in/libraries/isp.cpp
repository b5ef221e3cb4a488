// libisp, with the functions of libae, libawb and libcvi_bin.

#include <atomic>
#include <cstdio>
#include <thread>
#include <utility>

#include "libraries/forward.h"

using namespace stand_in;

namespace {

std::atomic<bool> runs{false};
uint64_t context = 0;

bool has_name(const void* algorithm, const std::string& name) {
    return name == static_cast<const char*>(algorithm) + 4;
}

} // namespace

extern "C" {

Status CVI_SYS_IonAlloc_Cached(uint64_t*, void**, const char*, uint32_t);
Status CVI_SYS_IonFree(uint64_t, void*);

FORWARD(CVI_MIPI_SetSensorReset, (int, uint32_t), 0)
FORWARD(CVI_MIPI_SetMipiReset, (int, uint32_t), 0)
FORWARD(CVI_MIPI_SetMipiAttr, (int, const void*), vi::set_receiver())
FORWARD(CVI_MIPI_SetSensorClock, (int, uint32_t), 0)
FORWARD(CVI_AE_Register, (int, const void* library), has_name(library, "cvi_ae_lib") ? 0 : -1)
FORWARD(CVI_AE_UnRegister, (int, const void*), 0)
FORWARD(CVI_AWB_Register, (int, const void* library), has_name(library, "cvi_awb_lib") ? 0 : -1)
FORWARD(CVI_AWB_UnRegister, (int, const void*), 0)
FORWARD(CVI_ISP_SetBindAttr, (int, const void*), 0)
FORWARD(CVI_ISP_SetPubAttr, (int, const void*), context != 0 ? 0 : -1)
FORWARD(CVI_ISP_Init, (int), 0)
FORWARD(CVI_ISP_GetVDTimeOut, (), 0)
FORWARD(CVI_BIN_ImportBinData, (const uint8_t*, uint32_t size), size > 0 ? 0 : -1)

Status CVI_BIN_GetBinName(char* path) {
    std::snprintf(path, 256, "%s", setting("TUNING", "/mnt/cfg/param/cvi_sdr_bin").c_str());
    return 0;
}

/// Registering a sensor calls it too.
Status CVI_ISP_MemInit(int /*pipe*/) {
    // The real library goes on using what it has, even if that was freed behind its back.
    if (context != 0)
        return memory_at(context, 1) ? 0 : -1;
    if (CVI_SYS_IonAlloc_Cached(&context, nullptr, "", 300'000) != 0)
        misuse("the real library crashes when the ISP gets no memory");
    std::printf("ISP: Allocate pa(%#llx)\n", static_cast<unsigned long long>(context));
    return 0;
}

Status CVI_ISP_Run(int /*pipe*/) {
    for (runs = true; runs;)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return 0;
}

Status isp_mgr_buf_uninit(int /*pipe*/) {
    return CVI_SYS_IonFree(std::exchange(context, 0), nullptr);
}

Status CVI_ISP_Exit(int pipe) {
    runs = false;
    return isp_mgr_buf_uninit(pipe);
}

} // extern "C"
