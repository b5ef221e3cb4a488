#include "decoders/yolo/plausibility.h"

#include <algorithm>

#include "decoders/yolo/cell.h"

namespace npu {

namespace {

// Leaves room for quantised probabilities.
constexpr float kSlack = 0.1F;

struct Range {
    float least = INFINITY;
    float most = -INFINITY;

    bool empty() const { return least > most; }
    bool holds_probabilities() const { return least >= -kSlack && most <= 1 + kSlack; }
};

/// Of the finite values in the field that `field_of` picks in each grid.
template <typename FieldOf>
Range range_of(const Outputs& outputs, const std::vector<Grid>& grids, FieldOf field_of) {
    Range range;
    for (const Grid& grid : grids) {
        const Field field = field_of(grid);
        for (int index = 0; index < grid.rows * grid.columns; ++index) {
            const Cell cell(outputs.tensors, grid, index);
            for (int channel = 0; channel < field.channels; ++channel) {
                const float value = cell.value(field, channel);
                if (std::isfinite(value))
                    range = {std::min(range.least, value), std::max(range.most, value)};
            }
        }
    }
    return range;
}

template <typename... Parts>
[[noreturn]] void refuse(const Description& model, const Parts&... parts) {
    throw Error(Error::Kind::Model, model.path, " does not decode as ",
                name_in(kFamilies, model.head->family), ": ", parts...);
}

[[noreturn]] void refuse_scores(const Description& model, float score) {
    refuse(model, "it has a score of ", score, ", which is not a probability. In the .modelinfo, ",
           "set scores=logits if it lacks its sigmoid, or task, keypoints or class-count if an ",
           "angle or keypoints follow the classes; or correct family.");
}

void check_scores(const Outputs& outputs, const std::vector<Grid>& grids, const Range& scores) {
    const Description& model = *outputs.model;
    if (model.head->scores == ScoreKind::Probabilities && !scores.holds_probabilities()) {
        // A quantiser shared with the boxes has already been warned of.
        const TensorInfo& tensor = *outputs.tensors[grids[0].classes.output].info;
        if (scores.least < -kSlack ||
            scores.most > 1 + kSlack + (is_integer(tensor.type) ? tensor.quantization.scale : 0))
            refuse_scores(model, scores.most > 1 + kSlack ? scores.most : scores.least);
    }
    if (model.head->scores_assumed && scores.holds_probabilities())
        refuse(model, "all its scores lie between 0 and 1, so they are not logits. Set ",
               "scores=probabilities in the .modelinfo.");
}

void check_undecoded_yolox(const Outputs& outputs, const std::vector<Grid>& grids, const Range& x) {
    const Description& model = *outputs.model;
    const Range objectness =
        range_of(outputs, grids, [](const Grid& grid) { return *grid.objectness; });
    if (!objectness.empty() && objectness.least > 0.999F && objectness.most < 1.001F)
        refuse(model, "its objectness is always 1, as in YOLOv6. Set family=yolov6.");

    // An offset from a cell is a few cells at most; decoded centres cross the whole input.
    if (x.most > model.input.size.width / 2.0F)
        refuse(model, "its boxes are already decoded. Set family=yolox-decoded, or family=yolov8 ",
               "if it has no objectness.");
}

void check_activated_anchors(const Outputs& outputs, const std::vector<Grid>& grids) {
    const auto centres = [](const Grid& grid) { return grid.box.slice(0, 2); };
    if (!range_of(outputs, grids, centres).holds_probabilities())
        refuse(*outputs.model, "its boxes lack the sigmoid that scores=probabilities stands for. ",
               "Set scores=logits, and cut the model before its sigmoids.");
}

void check_decoded_centres(const Description& model, const Range& x) {
    if (model.head->normalized_boxes && (x.most > 2 || x.least < -0.5F))
        refuse(model, "its centres run from ", x.least, " to ", x.most, ", so they are not ",
               "normalised. Set coordinates=pixels in the .modelinfo, or correct family.");
    // Every cell gives a box near itself, so centres in pixels cannot all hug the left edge.
    if (!model.head->normalized_boxes && x.most < model.input.size.width / 8.0F)
        refuse(model, "its coordinates reach only ", x.most, ", so they are not pixels. Set ",
               "coordinates=normalized in the .modelinfo, or family=yolox if it is a YOLOX.");
}

void check_decoded_keypoints(const Outputs& outputs, const std::vector<Grid>& grids) {
    const Description& model = *outputs.model;
    const Range x =
        range_of(outputs, grids, [](const Grid& grid) { return grid.extras.slice(0, 1); });
    if (!model.head->normalized_boxes && x.most > 0 && x.most < model.input.size.width / 8.0F)
        refuse(model, "its keypoints reach ", x.most, ", so they are not in the coordinates of ",
               "its boxes. Correct task, keypoints or class-count in the .modelinfo.");
}

} // namespace

bool check_first_outputs(const Outputs& outputs, const std::vector<Grid>& grids) {
    const BoxCoding coding = outputs.model->head->coding;
    if (coding == BoxCoding::Corners)
        return true;
    const Range x = range_of(outputs, grids, [](const Grid& grid) { return grid.box.slice(0, 1); });
    const Range scores = range_of(outputs, grids, [](const Grid& grid) { return grid.classes; });
    const bool is_blank = coding == BoxCoding::CentreSize && x.least == 0 && x.most == 0;
    if (x.empty() || scores.empty() || is_blank)
        return false;

    if (coding == BoxCoding::CellOffsets)
        check_undecoded_yolox(outputs, grids, x);
    if (coding == BoxCoding::CentreSize) {
        check_decoded_centres(*outputs.model, x);
        if (outputs.model->head->extras == Extras::Keypoints)
            check_decoded_keypoints(outputs, grids);
    }
    if ((coding == BoxCoding::AnchorExp || coding == BoxCoding::AnchorSquared) &&
        outputs.model->head->scores == ScoreKind::Probabilities)
        check_activated_anchors(outputs, grids);
    check_scores(outputs, grids, scores);
    return true;
}

void check_candidate(const Description& model, const Candidate& candidate) {
    if (model.head->coding != BoxCoding::Corners)
        return;

    if (candidate.score > 1 + kSlack)
        refuse_scores(model, candidate.score);
    if (candidate.class_id < 0)
        refuse(model, "the class column does not hold whole numbers. Set family.");
    if (model.labels && candidate.class_id >= static_cast<int>(model.labels->names.size()))
        throw Error(Error::Kind::Settings, model.labels->origin, " has ",
                    model.labels->names.size(), " names, but ", model.path, " has at least ",
                    candidate.class_id + 1, " classes. Give one name for each class.");
}

bool check_unit(const Description& model, const Box& box) {
    constexpr float kBeyondAnyShare = 4;
    if (model.head->coding != BoxCoding::Corners || model.head->normalized_boxes)
        return true;
    if (!box.empty() && box.x1 > -1 && box.x2 < 1.5F && box.y2 < 1.5F)
        refuse(model, "a box ends at ", box.x2, ",", box.y2, ", so its coordinates are not ",
               "pixels. Set coordinates=normalized in the .modelinfo.");
    return std::max(box.x2, box.y2) > kBeyondAnyShare;
}

} // namespace npu
