#include "decoders/yolo/yolo_decoder.h"

#include <algorithm>
#include <utility>

#include "decoders/yolo/keypoints.h"
#include "decoders/yolo/plausibility.h"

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

/// False for NaN and infinity too.
bool is_sane(const OrientedBox& box) {
    const Box& sides = box.upright;
    const auto is_near = [](float value) { return std::abs(value) < Suppressor::kFarthest; };
    return !sides.empty() && is_near(sides.x1) && is_near(sides.y1) && is_near(sides.x2) &&
           is_near(sides.y2) && std::isfinite(box.angle);
}

Quad corners_in_picture(const OrientedBox& in_input, const Placement& placement) {
    const Transform to_picture = Transform::between(placement.target, placement.source);
    Quad corners = in_input.corners();
    for (Point& corner : corners)
        corner = to_picture.of(corner);
    return corners;
}

} // namespace

void YoloDecoder::adopt(const std::shared_ptr<const Description>& model,
                        const std::string& classes) {
    if (model == model_ && classes == classes_)
        return;
    if (!model->head)
        throw Error(Error::Kind::Model, "Cannot decode ", model->path, " as a detector. ",
                    model->why_no_head);
    wanted_classes_ = parse_classes(classes, *model);
    classes_ = classes;
    object_labels_.reset();
    if (std::exchange(model_, model) == model)
        return;
    grids_ = model->head->grids;
    values_checked_ = unit_checked_ = false;
    boxes_ = BoxDecoder(*model);
}

void YoloDecoder::prepare(const Outputs& outputs, const YoloSettings& settings) {
    adopt(outputs.model, settings.classes);
    fit_to_shapes(outputs, grids_);
    if (!values_checked_)
        values_checked_ = check_first_outputs(outputs, grids_);
}

std::shared_ptr<const std::vector<std::string>>
YoloDecoder::object_labels(const std::shared_ptr<const Description>& model,
                           const YoloSettings& settings) {
    adopt(model, settings.classes);
    if (object_labels_)
        return object_labels_;

    int count = model->labels ? model->labels->names.size() : model->head->class_count;
    // A model that does not say how many classes it has may be asked for any.
    if (!wanted_classes_.empty())
        count = std::min(wanted_classes_.back(), kMaxClasses) + 1;
    auto labels = std::make_shared<std::vector<std::string>>();
    for (int id = 0; id < count; ++id)
        labels->push_back(is_wanted(id) ? model->label_of(id) : "");
    return object_labels_ = std::move(labels);
}

bool YoloDecoder::is_wanted(int class_id) const {
    return wanted_classes_.empty() ||
           std::binary_search(wanted_classes_.begin(), wanted_classes_.end(), class_id);
}

int YoloDecoder::gather(const Outputs& outputs, const YoloSettings& settings) {
    const Placement& placement = outputs.placement;
    const Transform to_picture = Transform::between(placement.target, placement.source);
    survivors_.clear();
    weak_.clear();
    const float least =
        std::min(settings.score_threshold, settings.lists_candidates ? kWeakScore : 1);
    int dropped = 0;
    for (const Candidate& candidate : finder_.find(*model_->head, grids_, outputs.tensors, least)) {
        const bool is_weak = candidate.score < settings.score_threshold;
        if (weak_.size() == kMaxWeakCandidates)
            break;
        const Grid& grid = grids_[candidate.grid];
        const OrientedBox box = boxes_.decode(grid, Cell(outputs.tensors, grid, candidate.cell));
        if (!is_weak) {
            check_candidate(*model_, candidate);
            unit_checked_ = unit_checked_ || check_unit(*model_, box.upright);
        }
        if (!is_wanted(candidate.class_id) || !is_sane(box))
            continue;
        const Box in_picture = clip(to_picture(box.bounds()), placement.source);
        if (in_picture.empty())
            continue;
        if (is_weak)
            weak_.push_back({candidate, box, in_picture});
        else if (survivors_.size() < kMaxCandidates)
            survivors_.push_back({candidate, box, in_picture});
        else
            ++dropped;
    }
    return dropped;
}

int YoloDecoder::suppress(float iou_threshold) {
    const Head& head = *model_->head;
    if (head.coding == BoxCoding::Corners)
        return 0;
    suppressor_.start(survivors_.size() + weak_.size(), iou_threshold,
                      head.extras == Extras::Angle);
    auto end_of_kept = survivors_.begin();
    auto next = survivors_.begin();
    for (; next != survivors_.end() && !suppressor_.is_exhausted(); ++next) {
        if (suppressor_.admit(next->candidate.class_id, next->in_input))
            *end_of_kept++ = *next;
    }
    const int dropped = survivors_.end() - next;
    survivors_.erase(end_of_kept, survivors_.end());
    return dropped;
}

int YoloDecoder::keep_the_best(const Placement& placement, int most) {
    const int all = survivors_.size();
    int kept = std::clamp(most, 0, all);
    if (model_->head->extras == Extras::Mask) {
        int64_t room =
            int64_t{kMaxMaskCover} * model_->input.size.width * model_->input.size.height;
        for (int index = 0; index < kept; ++index) {
            const Size size = MaskDecoder::size_for(survivors_[index].in_picture, placement);
            room -= size.width * size.height;
            if (room < 0)
                kept = index;
        }
    }
    survivors_.resize(kept);
    return all - kept;
}

/// The weak ones go on with the suppression that the objects began, so they displace none of those.
std::vector<StageReport::Candidate> YoloDecoder::list_candidates() {
    std::vector<StageReport::Candidate> listed;
    const auto list = [&](const Survivor& one) {
        listed.push_back({one.candidate.class_id, one.candidate.score, one.in_picture});
    };
    std::for_each(survivors_.begin(), survivors_.end(), list);
    for (const Survivor& weak : weak_) {
        if (model_->head->coding == BoxCoding::Corners || suppressor_.is_exhausted() ||
            suppressor_.admit(weak.candidate.class_id, weak.in_input))
            list(weak);
    }
    return listed;
}

Object YoloDecoder::object_of(const Outputs& outputs, const Survivor& survivor) {
    const Candidate& candidate = survivor.candidate;
    Object object{
        {candidate.class_id, model_->label_of(candidate.class_id), std::min(candidate.score, 1.0F)},
        survivor.in_picture};

    const Grid& grid = grids_[candidate.grid];
    const Cell cell(outputs.tensors, grid, candidate.cell);
    switch (model_->head->extras) {
    case Extras::Mask:
        object.mask = masks_.decode(outputs, grid, cell, object.box);
        break;
    case Extras::Keypoints:
        object.keypoints = decode_keypoints(outputs, grid, cell);
        break;
    case Extras::Angle:
        object.corners = corners_in_picture(survivor.in_input, outputs.placement);
        break;
    case Extras::None:
        break;
    }
    return object;
}

Results YoloDecoder::results_of(const Outputs& outputs, const YoloSettings& settings) {
    prepare(outputs, settings);
    int dropped = gather(outputs, settings);
    dropped += suppress(settings.iou_threshold);
    dropped += keep_the_best(outputs.placement, settings.max_detections);

    Results results;
    results.objects.reserve(survivors_.size());
    for (const Survivor& survivor : survivors_)
        results.objects.push_back(object_of(outputs, survivor));
    if (dropped > 0 || settings.lists_candidates)
        results.stages.emplace_back().dropped = dropped;
    if (settings.lists_candidates)
        results.stages[0].candidates = list_candidates();
    return results;
}

std::vector<Object> YoloDecoder::decode(const Outputs& outputs, const YoloSettings& settings) {
    return results_of(outputs, settings).objects;
}

} // namespace npu
