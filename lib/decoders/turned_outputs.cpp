#include "decoders/turned_outputs.h"

#include <utility>

namespace npu {

namespace {

void turn_segmentation(Segmentation& segmentation, const Turn& turn, const Size& picture) {
    const ClassMap& map = *segmentation.map;
    auto turned = std::make_shared<ClassMap>(ClassMap{
        turn.of(map.size), std::vector<uint8_t>(map.ids.size()), map.labels, map.background});
    const Turn::Walk walk = turn.walk(map.size, map.size.width);
    auto id = turned->ids.begin();
    for (int y = 0; y < turned->size.height; ++y) {
        for (int x = 0; x < turned->size.width; ++x)
            *id++ = map.ids[walk.index_of(x, y)];
    }
    segmentation.map = std::move(turned);
    segmentation.box = turn.of(segmentation.box, picture);
}

void turn_object(Object& object, const Turn& turn, const Size& picture) {
    object.box = turn.of(object.box, picture);
    if (object.corners) {
        Quad& corners = *object.corners;
        for (Point& corner : corners)
            corner = turn.of(corner, picture);
        if (turn.is_reflection())
            std::swap(corners[1], corners[3]); // They stay clockwise.
    }
    for (Keypoint& keypoint : object.keypoints)
        keypoint.at = turn.of(keypoint.at, picture);
    if (object.mask)
        turn_segmentation(*object.mask, turn, picture);
}

} // namespace

Results decode_turned(const Outputs& outputs, const Size& picture,
                      const std::function<Results(const Outputs&)>& decode) {
    const Placement& placement = outputs.placement;
    if (placement.turn.is_none())
        return decode(outputs);

    Outputs upright = outputs;
    upright.placement = {placement.turn.of(placement.source, picture), placement.target};
    Results found = decode(upright);

    const Turn back = placement.turn.inverse();
    const Size seen = placement.turn.of(picture);
    for (Object& object : found.objects)
        turn_object(object, back, seen);
    for (Segmentation& segmentation : found.segmentations)
        turn_segmentation(segmentation, back, seen);
    for (StageReport& report : found.stages) {
        for (StageReport::Candidate& candidate : report.candidates)
            candidate.box = back.of(candidate.box, seen);
    }
    return found;
}

} // namespace npu
