#pragma once

#include <cstdint>
#include <vector>

#include "npu/geometry.h"

namespace npu::draw {

/// Records roughly which parts of a picture have been drawn on.
class Damage {
public:
    explicit Damage(Size picture = {});

    /// `rect` must lie in the picture, and not be empty.
    void mark(const Rect& rect);

    /// Rectangles that cover all that was marked and do not overlap. Forgets the marks.
    std::vector<Rect> take();

private:
    uint8_t* tile(int column, int row) { return marks_.data() + row * tiles_.width + column; }
    /// The marked tiles that reach right and down from this one, as a rectangle of tiles.
    Rect block_from(int column, int row);
    void set(const Rect& tiles, uint8_t value);

    Size picture_;
    Size tiles_;
    std::vector<uint8_t> marks_;
};

} // namespace npu::draw
