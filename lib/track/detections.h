#pragma once

#include "npu/results.h"
#include "track/appearance.h"
#include "track/box_index.h"
#include "track/sighting.h"

namespace npu {

/// What tracking needs to know of an object that the model found.
struct Detection {
    Sighting sighting;
    int class_id = 0;
    float score = 0; ///< From 0 to 1.
    /// The share of it that a much stronger object of its class covers.
    float overshadowed = 0;
    Look look{};

    /// Most such boxes are a second one for the stronger object, or span it and its neighbour.
    bool is_echo() const;
};

/// The detections of one frame, in the order of their objects.
class Detections {
public:
    /// `objects` are best first, and have finite boxes.
    Detections(const std::vector<Object>& objects, const Size& frame);

    size_t size() const { return all_.size(); }
    const Detection& operator[](size_t index) const { return all_[index]; }
    const Size& frame() const { return frame_; }
    bool have_looks() const { return have_looks_; }

    /// Those that overlap `box`. The list lasts until the next call.
    const std::vector<int>& near(const Box& box) const;

private:
    Size frame_;
    BoxIndex index_;
    std::vector<Detection> all_;
    bool have_looks_ = false;
    mutable std::vector<int> near_;
};

} // namespace npu
