// NanoDet, NanoDet-Plus and PicoDet. Each side of a box is a distribution over distances in
// strides.

#include "decoders/common/dense_head.h"
#include "decoders/common/shapes.h"
#include "decoders/registry.h"

namespace npu {

namespace {

using namespace dense;

constexpr char kNanoDet[] = "nanodet";
constexpr char kPicoDet[] = "picodet";
constexpr int kBins = 8;
constexpr Key kLeastScore = Key::number(kScoreThreshold.name, 0, 1, "0.35", kScoreThreshold.help);

std::vector<Level> levels_of(const ModelFacts& model, size_t count, float offset) {
    std::vector<Level> levels;
    for (int stride = 8; levels.size() < count; stride *= 2)
        levels.push_back(level_for(model.input_size, stride, offset, {{}}));
    return levels;
}

/// Two tables a stride. With 32 classes, the scores come first.
std::vector<Level> split_levels(const ModelFacts& model) {
    const size_t count = model.outputs.size() / 2;
    if (model.outputs.size() != 6 && model.outputs.size() != 8)
        return {};
    Fields fields(model);
    std::vector<Level> levels = levels_of(model, count, 0.5F);
    for (Level& level : levels) {
        auto scores = fields.take(level, 0);
        auto boxes = fields.take(level, 0);
        if (scores && boxes && boxes->count != 4 * kBins)
            std::swap(scores, boxes);
        if (!scores || !boxes || boxes->count != 4 * kBins)
            return {};
        level.scores = *scores;
        level.boxes = *boxes;
        if (level.scores.count != levels[0].scores.count)
            return {};
    }
    return levels;
}

/// NanoDet-Plus has one table, with the scores before the bins, and its cells' corners as centres.
std::vector<Level> joined_levels(const ModelFacts& model) {
    std::vector<Level> levels = levels_of(model, 4, 0);
    const auto tables = Fields(model).take_joined(levels, 0);
    if (model.outputs.size() != 1 || tables.empty() || tables[0].count <= 4 * kBins)
        return {};
    for (size_t index = 0; index < levels.size(); ++index) {
        Level& level = levels[index];
        level.scores = level.boxes = tables[index];
        level.scores.count -= 4 * kBins;
        level.boxes.start += level.scores.count * level.scores.value_step;
    }
    return levels;
}

/// A YOLO may have such a table too, but not probabilities first and logits last.
bool trial_agrees(const ModelFacts& model, const Level& level) {
    const auto* tried = model.trial();
    bool has_logits = false;
    for (int x = 0; tried && x < level.grid.width; ++x) {
        const Site site{*tried, level, x, level.grid.height / 2, 0};
        for (int index = 0; index < level.scores.count; ++index) {
            if (const float score = site.at(level.scores, index); score < 0 || score > 1)
                return false;
        }
        for (int index = 0; index < 4 * kBins; ++index)
            has_logits |= site.at(level.boxes, index) < 0;
    }
    return has_logits;
}

void locate(const Site& site, Object& object) {
    const auto distance = [&](int side) {
        std::array<float, kBins> logits{};
        for (int bin = 0; bin < kBins; ++bin)
            logits[bin] = site.at(site.level.boxes, side * kBins + bin);
        const float peak = *std::max_element(logits.begin(), logits.end());
        float total = 0;
        float weighted = 0;
        for (int bin = 0; bin < kBins; ++bin) {
            const float share = std::exp(logits[bin] - peak);
            total += share;
            weighted += bin * share;
        }
        return weighted / total * site.level.stride.x;
    };
    const auto [x, y] = site.centre();
    object.box = {x - distance(0), y - distance(1), x + distance(2), y + distance(3)};
}

Fit fit(const ModelFacts& model) {
    Head head{split_levels(model)};
    head.locate = locate;
    const std::string family = model.settings.text(kFamily.name);
    const bool is_picodet = family.empty() ? head.levels.size() == 4 : family == kPicoDet;
    // Raw YOLO heads have the shapes of maps, with other bins or more rarely the same.
    auto rank = model.outputs.empty() || model.outputs[0].shape.size() > 3 ? Fit::Rank::OnRequest
                                                                           : Fit::Rank::Evidence;
    if (head.levels.empty()) {
        head.levels = joined_levels(model);
        if (head.levels.empty())
            return Fit::no(
                concat("That takes scores and 32 bins for each of three or four strides, ",
                       "but the model gives ", shapes_of(model.outputs), "."));
        rank = trial_agrees(model, head.levels[0]) ? Fit::Rank::Evidence : Fit::Rank::OnRequest;
    }
    if (is_picodet)
        return fit_for(model, std::move(head), rank, kPicoDet,
                       {"rgb", "123.675,116.28,103.53", "1/58.395,1/57.12,1/57.375", "stretch"});
    return fit_for(model, std::move(head), rank, kNanoDet,
                   {"bgr", "103.53,116.28,123.675", "1/57.375,1/57.12,1/58.395", "stretch"});
}

} // namespace

const DecoderFactory& nanodet_decoder() {
    static const DecoderFactory factory{
        kDecoderVersion,     kNanoDet, fit, {kScores}, object_options(kLeastScore),
        {kNanoDet, kPicoDet}};
    return factory;
}

} // namespace npu
