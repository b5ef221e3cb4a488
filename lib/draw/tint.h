#pragma once

#include <vector>

#include "draw/canvas.h"
#include "npu/results.h"

namespace npu::draw {

/// Blends the colours of a class map into frames in place, with no conversion or scaled copy.
///
/// For one row of a plane, it keeps what to multiply each byte by and what to add. Going down, it
/// renews only the cells that differ from those above, so nearly all the work is one plain loop.
class Tint {
public:
    /// `box` is where the map lies on the canvas. The background and a frame's alpha channel stay
    /// as they are. With `object`, the map is its mask and takes its colour.
    void blend(const Canvas& canvas, const ClassMap& map, const Box& box, float opacity,
               const Classification* object = nullptr);

private:
    struct Job;

    void blend_plane(const Job& job, int plane);
    void renew(const Job& job, int plane, int cell, int id);

    // Members, to keep their capacity.
    std::vector<int> column_edges_;
    std::vector<int> row_edges_;
    std::vector<uint16_t> keep_; ///< In 256ths, as is `add_`.
    std::vector<uint16_t> add_;
};

} // namespace npu::draw
