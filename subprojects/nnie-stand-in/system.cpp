// The start and end of the media system.

#include <algorithm>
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

/// OpenHarmony's SDK has the largest layout: 16 pools of 48 bytes, after 8 for the count.
bool has_only_one_pool(const uint32_t* words) {
    return std::all_of(words + (8 + 48) / 4, words + (8 + 16 * 48) / 4,
                       [](uint32_t word) { return word == 0; });
}

} // namespace

bool system_is_started() {
    return started;
}

extern "C" {

Status HI_MPI_VB_SetConfig(const uint32_t* max_pool_count) {
    if (camera_is_running())
        misuse("the video buffer pools of a running camera were configured");
    if (!has_only_one_pool(max_pool_count))
        misuse("whatever lay behind the video buffer pools was taken for more of them");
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
