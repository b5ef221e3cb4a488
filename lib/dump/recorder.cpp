#include "dump/recorder.h"

#include "formats/packing.h"

namespace npu {

Recorder::Recorder(const StageSettings& settings, bool inner_layers,
                   const Settings& decoder_options)
    : plan_(plan_model(settings)), runner_(plan_.make_stage(plan_.load()), decoder_options) {
    if (const auto* backend = introspection_of(*plan_.chosen.backend); backend && inner_layers)
        tracer_ = backend->load_tracer(plan_.file, plan_.options);
}

Outputs Recorder::run(const Picture& picture, const PixelHints& overrides, const Visitor& visit) {
    return record([&](const Slot& slot) { return runner_.fill(slot, picture, overrides); }, visit);
}

Outputs Recorder::run(std::string_view raw_input, const std::string& origin, const Visitor& visit) {
    const InputFormat& input = model().input;
    const auto unpack = [&](const Slot& slot) {
        slot.batch->contents(slot.index) = {};
        unpack_input(raw_input, origin, model().signature.input, input.layout,
                     slot.batch->request().input(slot.index));
        const Rect whole{0, 0, input.size.width, input.size.height};
        return Placement{whole, whole};
    };
    return record(unpack, visit);
}

Outputs Recorder::record(const std::function<Placement(const Slot&)>& fill, const Visitor& visit) {
    const TensorInfo& info = model().signature.input;
    // The input comes first, because a run may overwrite it.
    Outputs outputs = run_once(*runner_.stage().pool, model(), [&](const Slot& slot) {
        const Placement placement = fill(slot);
        const std::byte* input = slot.batch->request().input(slot.index);
        const TensorInfo packed = packed_input(info, model().input.layout);
        const std::string bytes = pack_input({&info, input}, model().input.layout);
        visit(TensorRole::Input, {&packed, reinterpret_cast<const std::byte*>(bytes.data())});
        if (tracer_)
            tracer_->trace(input,
                           [&](const TensorView& layer) { visit(TensorRole::Layer, layer); });
        return placement;
    });
    for (const TensorView& output : outputs.tensors)
        visit(TensorRole::Output, output);
    return outputs;
}

} // namespace npu
