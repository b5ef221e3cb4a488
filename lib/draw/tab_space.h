#pragma once

#include <vector>

#include "draw/canvas.h"

namespace npu::draw {

/// The room for tabs in one frame: what they must not cover, and what they had better not.
class TabSpace {
public:
    struct Place {
        Rect rect;
        bool is_free = true; ///< It covers nothing that is taken.
    };

    void clear();
    /// For a tab, or another sign that must stay readable.
    void take(const Rect& rect);
    /// For an object.
    void spare(const Rect& box);

    /// A tab stands on its box. Where that would hide something, or the frame's edge is in the way,
    /// it goes to the place in or around the box that hides least.
    Place place(const Canvas& canvas, const Rect& box, Size size) const;

private:
    std::vector<Rect> taken_;
    std::vector<Rect> spared_;
};

} // namespace npu::draw
