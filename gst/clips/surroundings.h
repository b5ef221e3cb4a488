#pragma once

#include <vector>

#include "base/handles.h"

namespace npu::gst {

/// What the rest of the pipeline means for the video that npuclips may save.
class Surroundings {
public:
    /// Once frames flow, when all is linked.
    explicit Surroundings(GstElement* clips);

    /// Throws if an npuoverlay pixelates now, and the frames do not come through it.
    void expect_privacy() const;
    /// The decoder whose input shows just what the frames show. Null if there is none.
    GstElement* decoder() const { return decoder_.get(); }

private:
    std::vector<Ref<GstElement>> other_overlays_;
    Ref<GstElement> decoder_;
};

/// The outermost bin, borrowed.
GstBin* pipeline_of(GstElement* element);
std::vector<Ref<GstElement>> elements_of(GstBin* bin);

} // namespace npu::gst
