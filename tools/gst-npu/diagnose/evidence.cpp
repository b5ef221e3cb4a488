#include "diagnose/evidence.h"

#include <algorithm>

#include "decoders/yolo/yolo_decoder.h"
#include "cli/object_pairs.h"

namespace npu::cli {

namespace {

/// More objects than this in one picture are noise.
constexpr int kFlood = 200;
constexpr float kFaintest = 0.001F;

/// The sigmoid of 0 to 1.
bool is_sigmoid_of_probability(const Object& object) {
    return object.score >= 0.5F && object.score <= 0.7311F;
}

/// As when anchors in pixels are taken for cells. Its boxes all fill the picture, and so agree.
bool has_giant_anchors(const Description& model) {
    const auto& grids = model.head->grids;
    return std::any_of(grids.begin(), grids.end(), [&](const Grid& grid) {
        return grid.anchor_width > 4 * model.input.size.width;
    });
}

double unanimity_of(const std::vector<Object>& boxes, const std::vector<Object>& kept,
                    float score_threshold) {
    // Each kept box is among the boxes, where it overlaps itself.
    double sum = -static_cast<double>(kept.size());
    double count = sum;
    for (const Object& box : boxes) {
        if (box.score < score_threshold)
            break;
        float best = 0;
        for (const Object& object : kept)
            best = std::max(best, object.class_id == box.class_id ? iou(object.box, box.box) : 0);
        sum += best;
        ++count;
    }
    return count > 0 ? std::clamp(sum / count, 0.0, 1.0) : 1;
}

} // namespace

Sighting::Sighting(const Outputs& outputs, float score_threshold) {
    YoloDecoder decoder;
    YoloSettings settings;
    std::vector<Object> unsuppressed;
    try {
        settings.score_threshold = score_threshold;
        settings.max_detections = kFlood;
        objects = decoder.decode(outputs, settings);
        settings.score_threshold = kFaintest;
        settings.iou_threshold = 1;
        settings.max_detections = 5 * kFlood;
        unsuppressed = decoder.decode(outputs, settings);
    } catch (const Error& error) {
        problem = error.what();
    }
    if (unsuppressed.empty())
        return;

    best_score = unsuppressed.front().score;
    if (outputs.model->head->scores == ScoreKind::Logits &&
        std::all_of(unsuppressed.begin(), unsuppressed.end(), is_sigmoid_of_probability))
        problem = "The scores have had their sigmoid already.";
    else if (has_giant_anchors(*outputs.model))
        problem = "The anchors are far larger than the input.";
    else if (objects.size() == kFlood)
        problem = "There are boxes everywhere.";
    else
        unanimity = unanimity_of(unsuppressed, objects, score_threshold);
}

Rect closer_view(const Size& picture) {
    // Off centre, so that objects both move and grow.
    return {picture.width / 11, picture.height / 37, picture.width - picture.width / 8,
            picture.height - picture.height / 8};
}

void Evidence::add(const Sighting& whole, const Sighting& closer, const Rect& view) {
    objects += whole.objects.size();
    best_score = std::max(best_score, whole.best_score);
    if (!whole.problem.empty() || !closer.problem.empty()) {
        problem = whole.problem.empty() ? closer.problem : whole.problem;
        return;
    }

    std::vector<Object> in_view = whole.objects;
    double claimed = 0;
    for (Object& object : in_view) {
        object.box = clip(object.box, view);
        claimed += object.box.empty() ? 0 : object.score * object.score / 2;
    }
    for (const Object& object : closer.objects)
        claimed += object.score * object.score / 2;

    double confirmed = 0;
    for (const ObjectPair& pair : pair_objects(in_view, closer.objects)) {
        ++steady;
        confirmed += pair.a->score * pair.b->score * pair.iou;
    }
    if (confirmed > 0)
        merit += confirmed * (confirmed / claimed) * whole.unanimity * closer.unanimity;
}

} // namespace npu::cli
