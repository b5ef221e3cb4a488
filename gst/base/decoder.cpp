#include "base/decoder.h"

#include "meta/meta.h"

namespace npu::gst {

void Decoder::stop() {
    assembler_ = {};
    forget();
}

MiniRef<GstBuffer> Decoder::process(MiniRef<GstBuffer> frame) {
    const auto* outputs = Attachment<FrameOutputs>::find(frame.get());
    if (!outputs)
        throw Error(Error::Kind::Settings, "Frames arrive without a model's outputs. Put ",
                    "npupreprocess ! npuinfer right before this element.");
    Results found =
        assembler_.decode(*outputs->payload, [this](const Outputs& part) { return decode(part); });
    found.stages[0].object_labels = object_labels(outputs->payload->model);
    const bool refines = outputs->payload->report.refines;

    frame = make_writable(std::move(frame));
    const Rect visible = visible_rect(info(), frame.get());
    replace_outputs(frame.get(), std::move(found), visible);
    if (refines) {
        auto refined = std::make_shared<Results>(*results_in(frame.get(), visible));
        assembler_.refine(*refined);
        attach<Results>(frame.get(), std::move(refined), visible);
    }
    return frame;
}

} // namespace npu::gst
