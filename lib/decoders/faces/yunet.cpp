// YuNet has YOLOX's boxes, and a score that is the geometric mean of two.

#include <cmath>

#include "decoders/faces/faces.h"

namespace npu::faces {

using namespace dense;

Fit fit_yunet(const ModelFacts& model) {
    Fields fields(model);
    Head head{{}, false, ScoreKind::Probabilities};
    for (int stride = 8; stride <= 32; stride *= 2) {
        const auto side = static_cast<float>(stride);
        Level level = level_for(model.input_size, stride, 0, {{side, side}});
        // The class is high nearly everywhere, so the objectness is the one to search.
        auto objectness = fields.take(level, 1, "obj");
        const auto classes = fields.take(level, 1);
        objectness = objectness ? objectness : fields.take(level, 1);
        const auto boxes = fields.take(level, 4);
        const auto points = fields.take(level, 2 * kLandmarks);
        if (!objectness || !classes || !boxes || !points)
            return {};
        std::tie(level.scores, level.more, level.boxes, level.points) =
            std::tie(*objectness, *classes, *boxes, *points);
        head.levels.push_back(std::move(level));
    }
    if (!fields.are_all_taken())
        return {};

    head.lower = [](float threshold) { return threshold * threshold; };
    head.locate = [](const Site& site, Object& face) {
        face.score = std::sqrt(face.score * std::clamp(site.at(site.level.more, 0), 0.F, 1.F));
        const Prior cell{site.centre(), site.anchor_size()};
        face.box = cell.moved(site, site.level.boxes, {1, 1, 1, 1}).box();
        add_landmarks(site, site.level.stride, face);
    };
    Fit fit = fit_for(model, std::move(head), Fit::Rank::Evidence, "yunet",
                      {"bgr", "0", "1", "letterbox"});
    fit.settings.set(kScoreThreshold.name, "0.6", Source::Usual);
    return fit;
}

} // namespace npu::faces
