#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "geometry.h"

namespace npu {

/// The class of each cell of a grid, at the model's resolution.
struct ClassMap {
    static constexpr int kMaxClasses = 256;

    Size size;
    std::vector<uint8_t> ids;                               ///< Row after row.
    std::shared_ptr<const std::vector<std::string>> labels; ///< One for each id that can occur.
    int background = -1;                                    ///< The class that is not drawn.

    const uint8_t* row(int y) const { return &ids[static_cast<size_t>(y) * size.width]; }
};

/// A class map laid over a picture. Each pixel has the class of the cell under its centre.
struct Segmentation {
    std::shared_ptr<const ClassMap> map;
    Box box; ///< In pixels of the visible picture, which it may overhang or only partly cover.
    std::string stage{};
};

/// Shares out the samples `first` to `end` of one axis among `cells` cells that reach from `from`
/// to `to`. Cell i gets those from `edges[i]` to `edges[i + 1]`.
void find_cell_edges(float from, float to, int cells, int first, int end, std::vector<int>& edges);

/// Where the ids equal to the one at `start` end, in a row of `count`.
int end_of_run(const uint8_t* ids, int start, int count);

struct ClassShare {
    int class_id = 0;
    float share = 0; ///< Of the picture's pixels.
};

/// The classes that have any pixel, largest first.
std::vector<ClassShare> shares_of(const Segmentation& segmentation, const Size& picture);

} // namespace npu
