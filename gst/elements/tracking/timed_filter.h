#pragma once

#include "base/filter.h"
#include "base/frame_stamp.h"
#include "meta/meta.h"

namespace npu::gst {

/// An element that changes each frame's results by what it remembers of the frames before.
class TimedFilter : public Filter {
public:
    using Filter::Filter;

protected:
    virtual void revise(Results& results, const FrameStamp& stamp) = 0;

private:
    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) final {
        const Rect visible = visible_rect(info(), frame.get());
        const auto given = expect_results(frame.get(), visible);
        if (!given)
            return frame;

        auto results = std::make_shared<Results>(*given);
        FrameStamp stamp = stamp_of(info(), frame.get(), visible);
        stamp.upright = upright();
        revise(*results, stamp);
        frame = make_writable(std::move(frame));
        attach<Results>(frame.get(), std::move(results), visible);
        return frame;
    }
};

} // namespace npu::gst
