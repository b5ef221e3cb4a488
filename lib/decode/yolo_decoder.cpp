#include "decode/yolo_decoder.h"

#include <algorithm>

#include "decode/plausibility.h"

namespace npu {

namespace {

std::vector<int> classes_called(std::string_view word, const Description& model) {
    std::vector<int> ids;
    for (size_t id = 0; model.labels && id < model.labels->names.size(); ++id) {
        if (same_name(word, model.labels->names[id]))
            ids.push_back(id);
    }
    const int count = model.head->class_count;
    if (const auto id = to_int(word); ids.empty() && id && *id >= 0 && (count == 0 || *id < count))
        ids.push_back(*id);
    return ids;
}

std::vector<int> parse_classes(const std::string& text, const Description& model) {
    std::vector<int> ids;
    for (const auto word : words(text, ",;")) {
        const auto called = classes_called(unquote(word), model);
        if (called.empty())
            throw Error(Error::Kind::Settings, "classes has \"", word,
                        "\", which is not a class of ", model.path, ". Give labels such as \"",
                        model.label_of(0), "\" or numbers from 0, between commas.");
        ids.insert(ids.end(), called.begin(), called.end());
    }
    std::sort(ids.begin(), ids.end());
    return ids;
}

/// Follows a list that has as many rows as objects, and refuses any other change of shape.
void fit_to_shapes(const Outputs& outputs, std::vector<Grid>& grids) {
    const Description& model = *outputs.model;
    for (size_t index = 0; index < outputs.tensors.size(); ++index) {
        const Dims& shape = outputs.tensors[index].info->shape;
        const Dims& expected = model.signature.outputs[index].shape;
        const size_t rank = shape.size();
        const bool is_list = model.head->coding == BoxCoding::Corners &&
                             index == grids[0].box.output && rank == expected.size() &&
                             (rank == 2 || (rank == 3 && shape[0] == 1 && expected[0] == 1)) &&
                             shape.back() == expected.back();
        if (is_list)
            grids[0].columns = shape[rank - 2];
        else if (shape != expected)
            throw Error(Error::Kind::Model, "An output of ", model.path, " changed from ",
                        to_string(expected), " to ", to_string(shape),
                        ". Export the model with fixed output shapes.");
    }
}

} // namespace

void YoloDecoder::adopt(const Outputs& outputs) {
    const Description& model = *outputs.model;
    if (!model.head)
        throw Error(Error::Kind::Model, "Cannot decode ", model.path, " as a detector. ",
                    model.why_no_head);
    model_.reset();
    grids_ = model.head->grids;
    fit_to_shapes(outputs, grids_);
    check_first_outputs(outputs, grids_);
    boxes_ = BoxDecoder(model);
    classes_.clear();
    wanted_classes_.clear();
    model_ = outputs.model;
}

bool YoloDecoder::is_suppressed(const Box& box, int class_id, float iou_threshold) const {
    return std::any_of(kept_.begin(), kept_.end(), [&](const auto& kept) {
        return kept.first == class_id && iou(kept.second, box) > iou_threshold;
    });
}

std::vector<Object> YoloDecoder::decode(const Outputs& outputs, const YoloSettings& settings) {
    if (outputs.model != model_)
        adopt(outputs);
    fit_to_shapes(outputs, grids_);
    if (settings.classes != classes_) {
        wanted_classes_ = parse_classes(settings.classes, *model_);
        classes_ = settings.classes;
    }

    const Head& head = *model_->head;
    const Placement& placement = outputs.placement;
    const Transform to_frame = Transform::between(placement.target, placement.source);
    std::vector<Object> objects;
    kept_.clear();
    for (const Candidate& candidate :
         finder_.find(head, grids_, outputs.tensors, settings.score_threshold)) {
        if (static_cast<int>(objects.size()) >= settings.max_detections)
            break;
        const Grid& grid = grids_[candidate.grid];
        const Box box = boxes_.decode(grid, Cell(outputs.tensors, grid, candidate.cell));
        check_candidate(*model_, candidate, box);
        if (!wanted_classes_.empty() &&
            !std::binary_search(wanted_classes_.begin(), wanted_classes_.end(), candidate.class_id))
            continue;

        const Box in_frame = clip(to_frame(box), placement.source);
        if (box.empty() || in_frame.empty() ||
            (head.coding != BoxCoding::Corners &&
             is_suppressed(box, candidate.class_id, settings.iou_threshold)))
            continue;
        kept_.emplace_back(candidate.class_id, box);
        objects.push_back({{candidate.class_id, model_->label_of(candidate.class_id),
                            std::min(candidate.score, 1.0F)},
                           in_frame});
    }
    return objects;
}

} // namespace npu
