#pragma once

#include <functional>

#include "model/frame_outputs.h"
#include "results/ballot.h"
#include "results/object_memory.h"

namespace npu {

/// Puts together what a model found in the regions of each frame of one stream.
class Assembler {
public:
    using Decode = std::function<Results(const Outputs&)>;

    /// In pixels of the frame that the model saw. What it found inside objects is kept for
    /// refine().
    Results decode(const FrameOutputs& outputs, const Decode& decode_part);

    /// Gives each object what was found inside it: in this frame, or else the last time that it was
    /// inferred. This model must be the last of the stages.
    void refine(Results& results);

private:
    struct Finding {
        Box parent_box;
        Results results;
        bool is_of_this_frame = false;
        Ballot texts{};
    };

    void begin_frame(const FrameOutputs& outputs);
    void keep(const Region& region, Results found, bool is_of_this_frame);
    void refine(Object& object, Results& frame);

    std::shared_ptr<const Description> model_;
    uint64_t frames_ = 0;
    ObjectMemory<Finding> findings_;
};

} // namespace npu
