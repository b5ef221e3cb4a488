#pragma once

#include <vector>

#include "npu/image.h"

namespace npu {

/// Tells whether a picture shows something other than a reference picture does.
///
/// It compares the contrast between neighbouring cells of a coarse grid, not their brightness.
/// Light changes neighbours alike, whereas an object brings edges of its own and hides others.
class MotionWatch {
public:
    static constexpr Size kGrid{64, 36};

    /// Returns whether it differs. Any picture differs from none, and from one of another size.
    /// `threshold` is the least change of contrast, in levels of 255. Noise raises it.
    bool look(const Image& image, const Rect& visible, int threshold);
    /// Makes the picture of the last look() the reference.
    void remember();

private:
    /// From each cell to the next on its right, and then to the next below.
    struct Edges {
        Size picture;
        std::vector<int16_t> steps;
        int contrast = 0; ///< The sum of their sizes.
    };

    template <typename Sample>
    void sum_cells(const Image& image, const Rect& visible);
    void find_edges();
    int count_changed_edges(int threshold);

    std::vector<int16_t> cells_;
    std::vector<int> columns_;
    std::vector<int16_t> surprises_;
    Edges seen_;
    Edges reference_;
};

} // namespace npu
