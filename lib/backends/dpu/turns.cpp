#include "backends/dpu/turns.h"

#include "npu/error.h"

namespace npu::dpu {

namespace {

struct Turns {
    /// Without it, runs that overlap would keep a helper waiting for ever.
    std::mutex gate;
    std::shared_mutex runs;
    std::string stuck_by;
};

Turns& turns() {
    static Turns shared;
    return shared;
}

} // namespace

std::shared_lock<std::shared_mutex> share_dpu() {
    const std::lock_guard gate(turns().gate);
    if (!turns().stuck_by.empty())
        throw Error(Error::Kind::Runtime, "The DPU is stuck in the first run of ", turns().stuck_by,
                    ". Stop this program, and load the firmware again.");
    return std::shared_lock(turns().runs);
}

HelpersTurn::HelpersTurn()
    : gate_(turns().gate), runs_(turns().runs), stuck_by_(turns().stuck_by) {}

void HelpersTurn::report_stuck_by(const std::string& model) {
    stuck_by_ = model;
}

} // namespace npu::dpu
