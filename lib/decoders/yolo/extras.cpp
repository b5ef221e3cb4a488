#include "decoders/yolo/extras.h"

namespace npu::yolo {

namespace {

/// Those of a whole body, with face and hands.
constexpr int kMostKeypointsGuessed = 133;
constexpr int kFewestKeypointsGuessed = 3;

ExtrasGuess points(KeypointShape shape, int rank) {
    return {Extras::Keypoints, shape.channels(), rank, shape};
}

void add_keypoint_guesses(bool is_decoded, std::vector<ExtrasGuess>& guesses) {
    const KeypointShape coco;
    guesses.push_back(points(coco, 1));
    for (int count = kFewestKeypointsGuessed; is_decoded && count <= kMostKeypointsGuessed;
         ++count) {
        for (const int values : {3, 2}) {
            if (count != coco.count || values != coco.values)
                guesses.push_back(points({count, values}, Reading::kUnusual));
        }
    }
}

} // namespace

std::vector<ExtrasGuess> guess_extras(const Hints& hints, const Prototypes& prototypes,
                                      bool is_decoded) {
    const auto& task = hints.extras;
    if (const int planes = prototypes.field.channels; planes > 0) {
        if (task && task != Extras::Mask && task != Extras::None)
            return {};
        return {{task.value_or(Extras::Mask), planes}};
    }
    if (task == Extras::Mask)
        return {};
    if (task == Extras::Angle)
        return {{Extras::Angle, 1}};

    std::vector<ExtrasGuess> guesses;
    if (hints.keypoints) {
        guesses.push_back(points(*hints.keypoints, 0));
        guesses[0].kind = task.value_or(Extras::Keypoints);
    }
    if (task != Extras::Keypoints)
        guesses.push_back({Extras::None, 0, hints.keypoints ? 1 : 0});
    if (task != Extras::None && !hints.keypoints)
        add_keypoint_guesses(is_decoded, guesses);
    // Who gives the class count of a table and no task wants the values after them passed over.
    if (!task && !hints.keypoints)
        guesses.push_back({Extras::Angle, 1, is_decoded && hints.class_count ? 4 : 2});
    return guesses;
}

int classes_in(int room, const ExtrasGuess& guess, const Hints& hints) {
    const int most = std::max(room - guess.channels, 0);
    const bool may_leave_some = guess.kind == Extras::Mask || guess.channels == 0;
    const int count = hints.class_count.value_or(most);
    return count == most || (count < most && may_leave_some) ? count : 0;
}

bool apply(const ExtrasGuess& guess, const Hints& hints, const Prototypes& prototypes, Head& head) {
    head.extras = guess.kind;
    head.keypoints = guess.keypoints;
    head.prototypes = prototypes;
    if (guess.kind == Extras::None)
        return true;
    if (guess.kind == Extras::Mask) {
        if (head.grids[0].extras.channels < guess.channels)
            return false;
        for (Grid& grid : head.grids)
            grid.extras = grid.extras.from(grid.extras.channels - guess.channels);
        return true;
    }

    // Only YOLO26 is trained without bins, but an older model may be cut after their sum.
    const bool has_distances = head.coding == BoxCoding::Distances;
    head.yolo26_formulas =
        has_distances && head.grids[0].box.channels == 4 && hints.family != Family::Yolov8;
    const bool has_formula = has_distances || head.coding == BoxCoding::CentreSize ||
                             (head.is_decoded() && guess.kind == Extras::Keypoints);
    return has_formula && head.grids[0].extras.channels == guess.channels;
}

} // namespace npu::yolo
