// RetinaFace has two square anchors at three strides, in two forms that were trained differently.

#include "decoders/faces/faces.h"

namespace npu::faces {

using namespace dense;

namespace {

std::vector<Level> levels_of(const ModelFacts& model, bool is_insightfaces) {
    std::vector<Level> levels;
    float side = 16;
    for (int stride = 8; stride <= 32; stride *= 2, side *= 4) {
        Level& level = levels.emplace_back(
            level_for(model.input_size, stride, 0.5F, {{side, side}, {2 * side, 2 * side}}));
        if (is_insightfaces) {
            std::swap(level.anchors[0], level.anchors[1]);
            level.origin = {8, 8};
        }
    }
    return levels;
}

auto locator(float centre_variance, float size_variance) {
    return [=](const Site& site, Object& face) {
        const Prior anchor{site.centre(), site.anchor_size()};
        const std::array variances{centre_variance, centre_variance, size_variance, size_variance};
        face.box = anchor.moved(site, site.level.boxes, variances).box();
        add_landmarks(site, {anchor.size.x * centre_variance, anchor.size.y * centre_variance},
                      face);
    };
}

/// Three maps a stride. The scores have both backgrounds first, and then both faces.
Fit fit_insightfaces(const ModelFacts& model) {
    Fields fields(model);
    Head head{levels_of(model, true), true};
    for (Level& level : head.levels) {
        const auto scores = fields.take(level, 2);
        const auto boxes = fields.take(level, 4);
        const auto points = fields.take(level, 2 * kLandmarks);
        if (!scores || !boxes || !points)
            return {};
        std::tie(level.scores, level.boxes, level.points) = std::tie(*scores, *boxes, *points);
        std::swap(level.scores.anchor_step, level.scores.value_step);
    }
    if (!fields.are_all_taken())
        return {};
    head.first_class = 1;
    head.locate = locator(1, 1);
    return fit_for(model, std::move(head), Fit::Rank::Evidence, "retinaface",
                   {"rgb", "0", "1", "letterbox"});
}

/// Three tables with the rows of all strides.
Fit fit_pytorchs(const ModelFacts& model) {
    Fields fields(model);
    Head head{levels_of(model, false), true};
    const auto scores = fields.take_joined(head.levels, 2);
    const auto boxes = fields.take_joined(head.levels, 4);
    const auto points = fields.take_joined(head.levels, 2 * kLandmarks);
    if (scores.empty() || boxes.empty() || points.empty() || !fields.are_all_taken())
        return {};
    for (size_t index = 0; index < head.levels.size(); ++index) {
        Level& level = head.levels[index];
        std::tie(level.scores, level.boxes, level.points) =
            std::tie(scores[index], boxes[index], points[index]);
    }
    head.first_class = 1;
    head.locate = locator(0.1F, 0.2F);
    return fit_for(model, std::move(head), Fit::Rank::Evidence, "retinaface",
                   {"bgr", "104,117,123", "1", "letterbox"});
}

} // namespace

Fit fit_retinaface(const ModelFacts& model) {
    return model.outputs.size() == 3 ? fit_pytorchs(model) : fit_insightfaces(model);
}

} // namespace npu::faces
