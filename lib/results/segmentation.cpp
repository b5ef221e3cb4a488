#include "npu/segmentation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace npu {

void find_cell_edges(float from, float to, int cells, int first, int end, std::vector<int>& edges) {
    const double pitch = (static_cast<double>(to) - from) / cells;
    edges.resize(cells + 1);
    for (int cell = 0; cell <= cells; ++cell)
        edges[cell] = std::clamp<double>(std::ceil(from + cell * pitch - 0.5), first, end);
}

std::vector<ClassShare> shares_of(const Segmentation& segmentation, const Size& picture) {
    const ClassMap& map = *segmentation.map;
    const Box& box = segmentation.box;
    std::vector<int> columns;
    std::vector<int> rows;
    find_cell_edges(box.x1, box.x2, map.size.width, 0, picture.width, columns);
    find_cell_edges(box.y1, box.y2, map.size.height, 0, picture.height, rows);

    std::array<int64_t, ClassMap::kMaxClasses> pixels{};
    for (int y = 0; y < map.size.height; ++y) {
        const uint8_t* ids = map.row(y);
        for (int x = 0, end = 0; x < map.size.width; x = end) {
            end = end_of_run(ids, x, map.size.width);
            pixels[ids[x]] += int64_t{columns[end] - columns[x]} * (rows[y + 1] - rows[y]);
        }
    }

    const double area = static_cast<double>(picture.width) * picture.height;
    std::vector<ClassShare> shares;
    for (int id = 0; id < ClassMap::kMaxClasses; ++id) {
        if (pixels[id] > 0)
            shares.push_back({id, static_cast<float>(pixels[id] / area)});
    }
    std::stable_sort(shares.begin(), shares.end(),
                     [](const ClassShare& a, const ClassShare& b) { return a.share > b.share; });
    return shares;
}

int end_of_run(const uint8_t* ids, int start, int count) {
    const auto differs = [id = ids[start]](uint8_t other) { return other != id; };
    return std::find_if(ids + start + 1, ids + count, differs) - ids;
}

} // namespace npu
