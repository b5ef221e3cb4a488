#include "npu/turn.h"

namespace npu {

Turn Turn::inverse() const {
    return swaps_axes ? Turn{true, mirrors_y, mirrors_x} : *this;
}

Turn Turn::then(const Turn& next) const {
    return {swaps_axes != next.swaps_axes,
            (next.swaps_axes ? mirrors_y : mirrors_x) != next.mirrors_x,
            (next.swaps_axes ? mirrors_x : mirrors_y) != next.mirrors_y};
}

Point Turn::of(const Point& point, const Size& picture) const {
    const Size size = of(picture);
    const Point swapped = swaps_axes ? Point{point.y, point.x} : point;
    return {mirrors_x ? size.width - swapped.x : swapped.x,
            mirrors_y ? size.height - swapped.y : swapped.y};
}

Box Turn::of(const Box& box, const Size& picture) const {
    const Point a = of(Point{box.x1, box.y1}, picture);
    const Point b = of(Point{box.x2, box.y2}, picture);
    return {mirrors_x ? b.x : a.x, mirrors_y ? b.y : a.y, mirrors_x ? a.x : b.x,
            mirrors_y ? a.y : b.y};
}

Rect Turn::of(const Rect& rect, const Size& picture) const {
    const Size size = of(picture);
    Rect turned = swaps_axes ? Rect{rect.y, rect.x, rect.height, rect.width} : rect;
    if (mirrors_x)
        turned.x = size.width - turned.x - turned.width;
    if (mirrors_y)
        turned.y = size.height - turned.y - turned.height;
    return turned;
}

Turn::Walk Turn::walk(const Size& grid, ptrdiff_t stride) const {
    const Size size = of(grid);
    const ptrdiff_t across = swaps_axes ? stride : 1;
    const ptrdiff_t down = swaps_axes ? 1 : stride;
    return {(mirrors_x ? (size.width - 1) * across : 0) +
                (mirrors_y ? (size.height - 1) * down : 0),
            mirrors_x ? -across : across, mirrors_y ? -down : down};
}

} // namespace npu
