#include "diagnose/evidence.h"

#include <algorithm>

#include "cli/object_pairs.h"
#include "decoders/common/shared_keys.h"
#include "decoders/decoding.h"

namespace npu::cli {

namespace {

/// More objects than this in one picture are noise.
constexpr int kFlood = 200;
constexpr float kFaintest = 0.001F;

/// A wrong formula gives an object boxes of several sizes, which escape suppression.
double share_not_nested(const std::vector<Object>& best_first) {
    const auto area = [](const Box& box) { return box.width() * box.height(); };
    size_t nested = 0;
    for (auto object = best_first.begin(); object != best_first.end(); ++object) {
        nested += std::any_of(best_first.begin(), object, [&](const Object& better) {
            const Box& a = better.box;
            const Box& b = object->box;
            const Box shared{std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2),
                             std::min(a.y2, b.y2)};
            return better.class_id == object->class_id && !shared.empty() &&
                   area(shared) > 0.7F * std::min(area(a), area(b));
        });
    }
    return 1 - static_cast<double>(nested) / std::max<size_t>(best_first.size(), 1);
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

Sighting::Sighting(const std::shared_ptr<const Description>& model, const Outputs& outputs,
                   float score_threshold) {
    Decoding decoding;
    Settings options;
    const auto decode = [&](float least_score, int most) {
        options.set(kScoreThreshold.name, number_text(least_score));
        options.set(kMaxDetections.name, concat(most));
        decoding.set_options(options);
        return decoding.decode(model, outputs).objects;
    };
    std::vector<Object> unsuppressed;
    try {
        objects = decode(score_threshold, kFlood);
        options.set(kIouThreshold.name, "1");
        unsuppressed = decode(kFaintest, 5 * kFlood);
    } catch (const Error& error) {
        problem = error.what();
    }
    if (unsuppressed.empty())
        return;

    best_score = unsuppressed.front().score;
    if (objects.size() == kFlood)
        problem = "There are boxes everywhere.";
    else
        unanimity =
            unanimity_of(unsuppressed, objects, score_threshold) * share_not_nested(objects);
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
