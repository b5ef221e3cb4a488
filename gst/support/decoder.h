#pragma once

#include "meta/meta.h"
#include "support/filter.h"

namespace npu::gst {

/// An element that turns a frame's outputs into results.
class Decoder : public Filter {
public:
    using Filter::Filter;

protected:
    virtual Results decode(const Outputs& outputs) = 0;

private:
    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) final {
        const auto* outputs = Attachment<Outputs>::find(frame.get());
        if (!outputs)
            throw Error(Error::Kind::Settings, "Frames arrive without a model's outputs. Put ",
                        "npupreprocess ! npuinfer right before this element.");
        Results results = decode(*outputs->payload);
        frame = make_writable(std::move(frame));
        replace_outputs(frame.get(), std::move(results), visible_rect(info(), frame.get()));
        return frame;
    }
};

} // namespace npu::gst
