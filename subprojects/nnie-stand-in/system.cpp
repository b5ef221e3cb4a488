// The start and end of the media system.

#include <atomic>

#include "board.h"
#include "interface.h"

extern "C" const int has_securec, has_VoiceEngine, has_upvqe, has_dnvqe;

namespace stand_in {

namespace {

// Makes libmpi fail to load without them.
[[gnu::used]] const int* const kPrerequisites[] = {&has_securec, &has_VoiceEngine, &has_upvqe,
                                                   &has_dnvqe};

std::atomic<bool> pools_configured;
std::atomic<bool> pools_started;
std::atomic<bool> started;

bool camera_is_running() {
    return !has_fault("no-camera") && !has_fault("no-drivers");
}

} // namespace

bool system_is_started() {
    return started;
}

extern "C" {

Status HI_MPI_VB_SetConfig(const uint32_t* max_pool_count) {
    if (camera_is_running())
        misuse("the video buffer pools of a running camera were configured");
    pools_configured = !has_fault("no-drivers") && *max_pool_count > 0;
    return pools_configured ? 0 : kSystemNotReady;
}

Status HI_MPI_VB_Init() {
    pools_started = pools_configured.load();
    return pools_started ? 0 : kSystemNotReady;
}

Status HI_MPI_SYS_Init() {
    started = camera_is_running() || pools_started;
    return started ? 0 : kSystemNotReady;
}

Status HI_MPI_SYS_Exit() {
    misuse("SYS_Exit stopped the camera");
}

Status HI_MPI_VB_Exit() {
    misuse("VB_Exit stopped the camera");
}

} // extern "C"

} // namespace stand_in
