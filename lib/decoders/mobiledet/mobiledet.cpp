// MobileDet, as Sophgo has it: five levels of nine anchors, with y before x and scores as logits.

#include "decoders/common/dense_head.h"
#include "decoders/common/shapes.h"
#include "decoders/registry.h"

namespace npu {

namespace {

using namespace dense;

constexpr int kLevels = 5;
constexpr Key kLeastScore = Key::number(kScoreThreshold.name, 0, 1, "0.4", kScoreThreshold.help);

std::vector<Point> anchors_for(int stride) {
    std::vector<Point> anchors;
    for (int third = 0; third < 3; ++third) {
        const float side = 4 * stride * std::exp2(third / 3.F);
        anchors.insert(anchors.end(),
                       {{side, side}, {1.4F * side, 0.7F * side}, {0.7F * side, 1.4F * side}});
    }
    return anchors;
}

std::vector<Level> levels_from(const ModelFacts& model, int finest) {
    Fields fields(model);
    std::vector<Level> levels;
    for (int stride = finest; stride < finest << kLevels; stride *= 2) {
        Level level = level_for(model.input_size, stride, 0.5F, anchors_for(stride));
        auto boxes = fields.take(level, 4, "box");
        boxes = boxes ? boxes : fields.take(level, 4);
        const auto scores = fields.take(level, levels.empty() ? 0 : levels[0].scores.count);
        if (!boxes || !scores)
            return {};
        level.boxes = *boxes;
        level.scores = *scores;
        levels.push_back(std::move(level));
    }
    return fields.are_all_taken() ? levels : std::vector<Level>();
}

Fit fit(const ModelFacts& model) {
    Head head{levels_from(model, 8), false, ScoreKind::Logits};
    if (head.levels.empty())
        head.levels = levels_from(model, 4);
    if (head.levels.empty())
        return Fit::no(
            concat("That takes 36 and 9 times classes channels for each of five strides, ",
                   "but the model gives ", shapes_of(model.outputs), "."));
    head.locate = [](const Site& site, Object& object) {
        const Prior anchor{site.centre(), site.anchor_size()};
        object.box = anchor.moved(site, site.level.boxes, {1, 1, 1, 1}, true).box();
    };
    return fit_for(model, std::move(head), Fit::Rank::Evidence, mobiledet_decoder().name,
                   {"rgb", "123.675,116.28,103.53", "1/58.395,1/57.12,1/57.375", "stretch"});
}

} // namespace

const DecoderFactory& mobiledet_decoder() {
    static const DecoderFactory factory{
        kDecoderVersion, "mobiledet", fit, {kScores}, object_options(kLeastScore)};
    return factory;
}

} // namespace npu
