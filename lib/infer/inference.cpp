#include "infer/inference.h"

namespace npu {

Inference::Inference(std::shared_ptr<StreamMonitor> monitor, Clock::time_point now,
                     FrameOutputs header, std::vector<Region> regions, const Picture& picture,
                     const JobSettings& settings)
    : monitor(std::move(monitor)), started(now), outputs(std::move(header)),
      unfinished(regions.size()) {
    const auto& model = outputs.model;
    const PixelSettings pixels = model->pixels_with(settings.overrides);
    for (Region& region : regions) {
        Job::Plan& plan = plans.emplace_back(make_plan(model, picture, pixels, region));
        plan.scaler = settings.scaler;
        outputs.parts.push_back(
            {std::move(region), {{}, model->input.size, picture.within(plan.placement)}});
    }
}

void Inference::finish_part(size_t part, Outputs tensors, Clock::duration run_time,
                            Clock::time_point now) {
    const std::lock_guard lock(monitor->mutex);
    if (failure || is_cancelled)
        return;
    Outputs& kept = outputs.parts[part].outputs;
    kept.tensors = std::move(tensors.tensors);
    kept.storage = std::move(tensors.storage);
    outputs.report.infer_time += run_time;
    if (--unfinished > 0)
        return;
    finished = now;
    monitor->changed.notify_all();
}

void Inference::fail(std::exception_ptr cause) {
    const std::lock_guard lock(monitor->mutex);
    if (is_finished())
        return;
    failure = std::move(cause);
    outputs.parts.clear();
    monitor->changed.notify_all();
}

void Inference::cancel() {
    const std::lock_guard lock(monitor->mutex);
    is_cancelled = true;
    outputs.parts.clear();
}

} // namespace npu
