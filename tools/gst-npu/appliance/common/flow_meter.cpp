#include "appliance/common/flow_meter.h"

#include <algorithm>
#include <utility>

#include "cli/output.h"
#include "results/stages.h"

namespace npu::appliance {

void FlowMeter::count(const Results& results) {
    const std::lock_guard lock(mutex_);
    ++frames_;
    has_results_ |= results.inferred();
    inferred_frames_ += has_model_run(results);
    // A model that refines has nothing to do in an empty scene.
    for (const StageReport& stage : results.stages) {
        if (!stage.refines)
            stage_has_results_[stage.name] |= stage.inferred;
    }
}

bool FlowMeter::has_progressed() const {
    const std::lock_guard lock(mutex_);
    return has_results_ && std::all_of(stage_has_results_.begin(), stage_has_results_.end(),
                                       [](const auto& stage) { return stage.second; });
}

void FlowMeter::reset_progress() {
    const std::lock_guard lock(mutex_);
    has_results_ = false;
    for (auto& stage : stage_has_results_)
        stage.second = false;
}

std::string FlowMeter::take_rates() {
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> span = now - std::exchange(counted_since_, now);
    const auto take_rate = [&](int& count) {
        return cli::fixed(std::exchange(count, 0) / span.count(), 1);
    };
    return concat(take_rate(frames_), " fps, ", take_rate(inferred_frames_), " inferred");
}

} // namespace npu::appliance
