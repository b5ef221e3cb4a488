#include "infer/inference.h"

#include "preprocess/placement.h"

namespace npu {

Inference::Inference(std::shared_ptr<StreamMonitor> monitor, Clock::time_point now,
                     FrameOutputs header, std::vector<Region> regions, const Picture& picture,
                     const JobSettings& settings)
    : monitor(std::move(monitor)), started(now), outputs(std::move(header)),
      unfinished(regions.size()) {
    const auto& model = outputs.model;
    const PixelSettings pixels = model->pixels_with(settings.overrides);
    for (Region& region : regions) {
        Placement placement = place(region.area, picture.pixel_aspect, model->input.size,
                                    pixels.resize, picture.upright);
        outputs.parts.push_back({std::move(region), {{}, model->input.size, placement}});
        placement.source.x += picture.visible.x;
        placement.source.y += picture.visible.y;
        plans.push_back({model, placement, pixels, settings.scaler});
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
