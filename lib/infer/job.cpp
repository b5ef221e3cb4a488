#include "infer/job.h"

#include <utility>

#include "infer/alignment.h"
#include "preprocess/placement.h"

namespace npu {

Job::Plan make_plan(const Stage& stage, const Picture& picture, const PixelHints& overrides) {
    const Description& model = *stage.description;
    const PixelSettings pixels = model.pixels_with(overrides);
    return {stage.description,
            place(picture.visible, picture.pixel_aspect, model.input.size, pixels.resize,
                  picture.upright),
            pixels, nullptr, std::nullopt};
}

Job::Plan make_plan(const std::shared_ptr<const Description>& model, const Picture& picture,
                    const PixelSettings& pixels, const Region& region) {
    Placement placement =
        place(region.area, picture.pixel_aspect, model->input.size, pixels.resize, picture.upright);
    placement.source.x += picture.visible.x;
    placement.source.y += picture.visible.y;
    return {model, placement, pixels, nullptr, alignment_for(*model, region, picture)};
}

Job::Job(std::shared_ptr<const JobSettings> settings, std::optional<Filled> filled,
         std::shared_ptr<Backlog> backlog)
    : settings_(std::move(settings)), filled_for_(filled ? filled->plan.model : nullptr),
      filled_(std::move(filled)), backlog_(std::move(backlog)) {
    if (backlog_)
        ++*backlog_;
}

Job::~Job() {
    if (backlog_ && !claimed_)
        --*backlog_;
}

std::optional<Job::Filled> Job::claim(const Description& model) const {
    if ((filled_for_ && filled_for_.get() != &model) || claimed_.exchange(true))
        return std::nullopt;
    if (backlog_)
        --*backlog_;
    return std::exchange(filled_, std::nullopt);
}

std::shared_ptr<const Job> SlotFiller::fill_ahead(const Stage& stage, const Picture& picture,
                                                  std::shared_ptr<const JobSettings> settings) {
    Job::Plan plan = make_plan(stage, picture, settings->overrides);
    plan.scaler = settings->scaler;

    // While earlier jobs wait unfilled, free slots are better left to them.
    if (auto slot = *backlog_ > 0 ? std::nullopt : stage.pool->try_slot_ahead()) {
        const auto time = fill(*slot, plan, picture);
        return std::make_shared<Job>(std::move(settings),
                                     Job::Filled{std::move(plan), std::move(*slot), time});
    }
    return std::make_shared<Job>(std::move(settings), std::nullopt, backlog_);
}

std::chrono::nanoseconds SlotFiller::fill(const Slot& slot, const Job::Plan& plan,
                                          const Picture& picture) {
    const auto start = std::chrono::steady_clock::now();
    const auto lock = slot.batch->lock_for_filling();
    if (slot.batch->is_sealed())
        return {}; // It runs without this slot, and the picture will get another.
    const Description& model = *plan.model;
    Request& request = slot.batch->request();
    std::byte* tensor = request.input(slot.index);
    auto& [padding, is_in_cache] = slot.batch->contents(slot.index);
    if (plan.aligned) {
        const Size& size = model.input.size;
        const Rect all{0, 0, size.width, size.height};
        preprocessor_.run(warper_.run(picture.pixels(), picture.visible, *plan.aligned, size),
                          {all, all}, plan.pixels, model.input, tensor);
        is_in_cache = true;
        padding.reset();
        return std::chrono::steady_clock::now() - start;
    }
    if (plan.scaler) {
        const HardwareScaling::Task task{picture.on_board,
                                         plan.placement,
                                         plan.pixels,
                                         model.input,
                                         {tensor, request.physical_input(slot.index)},
                                         std::exchange(is_in_cache, true)};
        const auto earlier = std::exchange(padding, std::nullopt);
        const auto outcome = hardware_.fill(task, *plan.scaler, preprocessor_);
        if (outcome == HardwareScaling::Outcome::Filled) {
            is_in_cache = false;
            return std::chrono::steady_clock::now() - start;
        }
        if (outcome == HardwareScaling::Outcome::Untouched)
            padding = earlier;
    }
    is_in_cache = true;
    const Rect& target = plan.placement.target;
    if (!model.signature.keeps_input || !padding || !(padding->around == target) ||
        !(padding->pixels == plan.pixels)) {
        fill_padding(target, plan.pixels, model.input, tensor);
        padding = {target, plan.pixels};
    }
    preprocessor_.run(picture.pixels(), plan.placement, plan.pixels, model.input, tensor);
    return std::chrono::steady_clock::now() - start;
}

} // namespace npu
