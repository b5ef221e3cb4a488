#include "infer/runner.h"

#include "results/object_ids.h"

namespace npu {

Picture whole_picture(const Image& image) {
    return {
        {0, 0, image.size.width, image.size.height}, 1, [&]() -> const Image& { return image; }};
}

Outputs run_once(RequestPool& pool, const Description& model,
                 const std::function<Placement(const Slot&)>& fill) {
    const auto batch = pool.try_batch();
    if (!batch)
        throw Error(Error::Kind::Runtime, "All requests of ", model.path,
                    " are in use. Raise requests, or run fewer pictures at once.");
    Outputs outputs{{}, model.input.size, fill({batch, 0}), batch};
    batch->request().run(1);
    for (size_t index = 0; index < model.signature.outputs.size(); ++index)
        outputs.tensors.push_back(batch->request().output(index, 0));
    return outputs;
}

Runner::Runner(std::shared_ptr<const Stage> stage, const Settings& options)
    : stage_(std::move(stage)) {
    decoding_.set_options(options);
}

Placement Runner::fill(const Slot& slot, const Picture& picture, const PixelHints& overrides) {
    Job::Plan plan = make_plan(*stage_, picture, overrides);
    plan.scaler = scaler_;
    filler_.fill(slot, plan, picture);
    return plan.placement;
}

Outputs Runner::infer(const Picture& picture, const PixelHints& overrides) {
    return run_once(*stage_->pool, model(),
                    [&](const Slot& slot) { return fill(slot, picture, overrides); });
}

Results Runner::decode(Outputs outputs, const Size& picture) {
    FrameOutputs frame{stage_->description, {0, std::nullopt, picture}, {}};
    frame.report.name = model().name();
    frame.parts.push_back(
        {{Region::Kind::Frame, {0, 0, picture.width, picture.height}}, std::move(outputs)});
    Results results = decoding_.decode(frame);
    number_objects(results.objects);
    return results;
}

Results Runner::run(const Picture& picture, const PixelHints& overrides) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    auto filled = start;
    Outputs outputs = run_once(*stage_->pool, model(), [&](const Slot& slot) {
        const Placement placement = fill(slot, picture, overrides);
        filled = Clock::now();
        return placement;
    });
    const auto inferred = Clock::now();

    Results results = decode(std::move(outputs), picture.visible.size());
    results.stages[0].preprocess_time = filled - start;
    results.stages[0].infer_time = inferred - filled;
    return results;
}

Results Runner::run_inside(const Object& object, float margin, const Picture& picture,
                           const PixelHints& overrides) {
    const Size size = picture.visible.size();
    const Job::Plan plan = make_plan(stage_->description, picture, model().pixels_with(overrides),
                                     region_around(object, margin + model().context, size));
    const auto fill_slot = [&](const Slot& slot) {
        filler_.fill(slot, plan, picture);
        return picture.within(plan.placement);
    };
    return decode(run_once(*stage_->pool, model(), fill_slot), size);
}

} // namespace npu
