#include "decoders/yolo/extras.h"

namespace npu {

namespace {

bool has_formulas_for_points_and_angles(const Head& head) {
    return head.coding == BoxCoding::CentreSize || head.coding == BoxCoding::Corners ||
           head.coding == BoxCoding::Distances;
}

/// Some toolchains add a plane with the sum of each cell's class probabilities.
bool may_be_score_sum(const Head& head) {
    const Grid& grid = head.grids[0];
    return grid.extras.output != grid.classes.output &&
           (head.scores == ScoreKind::Probabilities || head.class_count == 80);
}

Extras guess_extras(const HeadQuery& query, const Head& head) {
    const Grid& grid = head.grids[0];
    const int found = grid.extras.channels;
    if (found == 0 || (found == 1 && may_be_score_sum(head)))
        return Extras::None;
    if (head.prototypes.field.channels > 0 && found >= head.prototypes.field.channels)
        return Extras::Mask;

    if (has_formulas_for_points_and_angles(head)) {
        if (query.hints.keypoints)
            return Extras::Keypoints;
        if (found == KeypointShape().channels()) {
            query.assumptions.emplace_back("17 keypoints of 3 values (task, keypoints)");
            return Extras::Keypoints;
        }
        if (found == 1 && !grid.objectness && grid.extras.output != grid.classes.output) {
            query.assumptions.emplace_back("an angle after the classes (task)");
            return Extras::Angle;
        }
    }
    query.assumptions.push_back(found == 1 ? "no angle in the value after the classes (task)"
                                           : concat("no use for the ", found,
                                                    " values after the classes (task, keypoints)"));
    return Extras::None;
}

void take_mask_coefficients(const HeadQuery& query, Head& head) {
    const int wanted = head.prototypes.field.channels;
    if (wanted == 0 || head.grids[0].extras.channels < wanted)
        throw UnknownHead("Masks need prototypes at a quarter of the input's size and a ",
                          "coefficient for each, but the model gives ", query.shapes(),
                          ". Correct task.");
    for (Grid& grid : head.grids)
        grid.extras = grid.extras.from(grid.extras.channels - wanted);
}

void take_points_or_angle(const HeadQuery& query, Head& head) {
    const bool is_angle = head.extras == Extras::Angle;
    const char* what = is_angle ? "angles" : "keypoints";
    if (!has_formulas_for_points_and_angles(head))
        throw UnknownHead("No formula is known for ", what, " in undecoded ",
                          name_in(kFamilies, head.family), " heads. Correct family, or set ",
                          "task=detect for the boxes alone.");

    const Grid& grid = head.grids[0];
    const int wanted = is_angle ? 1 : head.keypoints.channels();
    if (grid.extras.channels != wanted)
        throw UnknownHead("The outputs ", query.shapes(), " hold ", grid.extras.channels,
                          " values after the classes, but ", what, " need ", wanted,
                          ". Correct task, keypoints or class-count; task=detect takes the boxes ",
                          "alone.");

    // Only YOLO26 is trained without bins, but an older model may be cut after their sum.
    if (head.coding == BoxCoding::Distances && grid.box.channels == 4) {
        head.yolo26_formulas = query.hints.family != Family::Yolov8;
        if (query.hints.family != Family::Yolo26)
            query.assumptions.push_back(concat(head.yolo26_formulas ? "YOLO26" : "YOLOv8",
                                               "'s formula for ", what, " (family)"));
    }
}

} // namespace

int known_extras(const Hints& hints, const Prototypes& prototypes) {
    if (prototypes.field.channels > 0)
        return prototypes.field.channels;
    if (hints.extras == Extras::Angle)
        return 1;
    if (hints.keypoints || hints.extras == Extras::Keypoints)
        return hints.keypoints.value_or(KeypointShape()).channels();
    return 0;
}

void resolve_extras(const HeadQuery& query, Head& head) {
    head.keypoints = query.hints.keypoints.value_or(KeypointShape());
    head.extras = query.hints.extras ? *query.hints.extras : guess_extras(query, head);
    if (head.extras == Extras::Mask)
        take_mask_coefficients(query, head);
    else if (head.extras != Extras::None)
        take_points_or_angle(query, head);
}

} // namespace npu
