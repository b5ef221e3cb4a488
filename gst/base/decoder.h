#pragma once

#include "decoders/assembler.h"
#include "base/filter.h"

namespace npu::gst {

/// An element that turns a frame's outputs into results.
class Decoder : public Filter {
public:
    using Filter::Filter;

protected:
    /// Called for each region. The `dropped` of a report in the results adds to the frame's.
    virtual Results decode(const Outputs& outputs) = 0;
    /// For StageReport::object_labels. Called for each frame, inferred or not.
    virtual std::shared_ptr<const std::vector<std::string>>
    object_labels(const std::shared_ptr<const Description>& /*model*/) {
        return nullptr;
    }
    /// Lets go of the model.
    virtual void forget() {}

private:
    void stop() final;
    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) final;

    Assembler assembler_;
};

} // namespace npu::gst
