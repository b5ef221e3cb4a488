#include "boards/hisilicon/vgs.h"

#include <algorithm>

#include "boards/hisilicon/sdk.h"

namespace npu::board::hisilicon::vgs {

namespace {

constexpr int kMostEnlarging = 16;
/// It does twice that only for some sizes.
constexpr int kMostShrinking = 15;
constexpr uint32_t kUsualFilter = 0;

} // namespace

bool reaches(const Size& from, const Size& to) {
    const auto is_near = [](int before, int after) {
        return std::min(before, after) >= kLeastSide && after <= kMostEnlarging * before &&
               before <= kMostShrinking * after;
    };
    return is_near(from.width, to.width) && is_near(from.height, to.height);
}

void scale(const abi::VideoFrame& from, const abi::VideoFrame& to) {
    constexpr char kAction[] = "pass a frame through its VGS";
    int32_t job = 0;
    check_driver(media().begin_job(&job), "vgs", kAction);
    const abi::ScalingTask task{from, to};
    Status status = media().add_scaling(job, &task, kUsualFilter);
    if (status == 0)
        status = media().run_job(job);
    if (status != 0)
        media().cancel_job(job);
    check_driver(status, "vgs", kAction);
}

} // namespace npu::board::hisilicon::vgs
