#pragma once

#include "npu/results.h"

namespace npu {

/// What a detector found in one piece of a picture.
struct TileObjects {
    Rect area;
    std::vector<Object> objects;
};

/// Makes one object of all the sightings of it, whole or cut by a tile's edge. Best first.
std::vector<Object> merge_across_seams(std::vector<TileObjects> tiles, const Size& picture);

} // namespace npu
