#include "infer/alignment.h"

#include "base/log.h"

namespace npu {

std::optional<Quad> alignment_for(const Description& model, const Region& region,
                                  const Picture& picture) {
    if (model.alignment == Alignment::None || region.kind != Region::Kind::Object)
        return std::nullopt;
    // The points are fitted as a viewer sees them: upright, with square pixels.
    const Turn& turn = picture.upright;
    const Size stored = picture.visible.size();
    const auto aspect = static_cast<float>(picture.pixel_aspect);
    const Point stretch = turn.swaps_axes ? Point{1, aspect} : Point{aspect, 1};
    std::vector<Point> seen;
    for (const Point& point : region.parent_points) {
        const Point upright = turn.of(point, stored);
        seen.push_back({upright.x * stretch.x, upright.y * stretch.y});
    }

    std::optional<Quad> corners;
    if (model.alignment == Alignment::Face && seen.size() == 5)
        corners = frame_face({seen[0], seen[1], seen[2], seen[3], seen[4]}, model.input.size);
    if (model.alignment == Alignment::Corners && seen.size() == 4)
        corners = order_corners({seen[0], seen[1], seen[2], seen[3]});
    if (!corners) {
        NPU_LOG(Debug, "An object with ", seen.size(), " points goes to ", model.path,
                " unaligned.");
        return std::nullopt;
    }
    for (Point& corner : *corners) {
        const Point at =
            turn.inverse().of(Point{corner.x / stretch.x, corner.y / stretch.y}, turn.of(stored));
        corner = {at.x + picture.visible.x, at.y + picture.visible.y};
    }
    return corners;
}

} // namespace npu
