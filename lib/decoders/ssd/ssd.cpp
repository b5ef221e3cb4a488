// SSD and RefineDet: offsets from prior boxes, and scores that compete with a background class.

#include "decoders/common/dense_head.h"
#include "decoders/common/shapes.h"
#include "decoders/registry.h"
#include "decoders/ssd/detection_output.h"
#include "media/box_math.h"

namespace npu {

namespace {

using namespace dense;
using Variances = std::array<float, 4>;

constexpr char kSsd[] = "ssd";
constexpr char kRefineDet[] = "refinedet";
constexpr char kTensorFlows[] = "tfssd";
constexpr std::string_view kClip = "clip";
constexpr Variances kUsualVariances{0.1F, 0.1F, 0.2F, 0.2F};
constexpr float kMostCells = 4096;

std::vector<Level> parse_priors(std::string_view text, std::string_view origin) {
    std::vector<Level> levels;
    for (const auto layer : words(text, ";\n")) {
        const bool clips = same_name(layer.substr(0, kClip.size()), kClip);
        const auto values = parse_numbers(layer.substr(clips ? kClip.size() : 0), origin);
        const auto is_count = [](float cells) {
            return cells >= 1 && cells <= kMostCells && cells == std::floor(cells);
        };
        if (values.size() < 7 || values.size() % 2 == 0 || !is_count(values[0]) ||
            !is_count(values[1]))
            throw Error(Error::Kind::Settings, origin, " has \"", layer,
                        "\". Give each layer's columns, rows, step in x and in y, offset, and a ",
                        "width and height for each prior, with semicolons between layers.");
        Level& level = levels.emplace_back();
        level.grid = {static_cast<int>(values[0]), static_cast<int>(values[1])};
        level.clips = clips;
        level.stride = {values[2], values[3]};
        level.origin = {values[4] * values[2], values[4] * values[3]};
        for (size_t index = 5; index < values.size(); index += 2)
            level.anchors.push_back({values[index], values[index + 1]});
    }
    return levels;
}

std::string check_priors(std::string_view text, std::string_view origin) {
    parse_priors(text, origin);
    return join(words(text, ";\n"), ";");
}

std::string check_variances(std::string_view text, std::string_view origin) {
    std::vector<float> values = parse_numbers(text, origin);
    if (values.size() != 1 && values.size() != 4)
        throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Give one number or four.");
    values.resize(4, float{values[0]});
    return numbers_text(values);
}

constexpr Key kPriors = Key::text(
    "priors", "An SSD's layers between semicolons: columns, rows, two steps, offset, and sizes",
    check_priors);
constexpr Key kVariances =
    Key::numbers("variances", "What an SSD's offsets are multiplied by (unset: 0.1,0.1,0.2,0.2)",
                 check_variances);
constexpr Key kBoxOrder =
    Key::choice("box-order", "xy|yx", "Which comes first in an SSD's boxes (unset: x)");
constexpr Key kLeastScore = Key::number(kScoreThreshold.name, 0, 1, "0.5", kScoreThreshold.help);

/// One joined output, or one for each level. Names decide where shapes cannot.
bool take_all(Fields& fields, std::vector<Level>& levels, Field Level::*member, int count,
              const std::vector<std::string>& words) {
    for (const std::string& word : words) {
        Fields trial = fields;
        std::vector<Field> found = trial.take_joined(levels, count, word);
        for (size_t index = found.size(); index < levels.size(); ++index) {
            if (const auto field = trial.take(levels[index], count, word))
                found.push_back(*field);
        }
        if (found.size() != levels.size())
            continue;
        for (size_t index = 0; index < levels.size(); ++index)
            levels[index].*member = found[index];
        fields = trial;
        return true;
    }
    return false;
}

bool take_boxes_and_scores(const ModelFacts& model, std::vector<Level>& levels, bool refines) {
    Fields fields(model);
    const auto classes = static_cast<int>(model.settings.number("class-count").value_or(0));
    const bool has_all =
        refines ? take_all(fields, levels, &Level::more, 4, {"arm_loc"}) &&
                      take_all(fields, levels, &Level::boxes, 4, {"odm_loc"}) &&
                      take_all(fields, levels, &Level::scores, classes, {"odm_conf"})
                : take_all(fields, levels, &Level::boxes, 4, {"loc", "reg", "boxes", ""}) &&
                      take_all(fields, levels, &Level::scores, classes, {"conf", ""});
    return has_all && std::all_of(levels.begin(), levels.end(), [&](const Level& level) {
               return level.scores.count > 1 && level.scores.count == levels[0].scores.count;
           });
}

bool is_y_first(const ModelFacts& model) {
    const std::string order = model.settings.text(kBoxOrder.name);
    return order.empty() ? model.settings.text(kFamily.name) == kTensorFlows : order == "yx";
}

Prior clipped(const Prior& prior, const Rect& input) {
    const Box box = clip(prior.box(), input);
    return {centre_of(box), {box.width(), box.height()}};
}

/// The labels may leave the background out.
Fit fit_of(const ModelFacts& model, Head head, const char* family, bool is_caffes) {
    head.has_background = true;
    head.first_class = static_cast<int>(model.labels.size()) == head.levels[0].scores.count - 1;
    if (model.settings.text(kFamily.name) == kTensorFlows) {
        // Each class has a sigmoid of its own, and the background's is never read.
        family = kTensorFlows;
        head.has_background = false;
        head.unread_classes = 1;
    }
    if (is_caffes)
        return fit_for(model, std::move(head), Fit::Rank::Evidence, family,
                       {"bgr", "104,117,123", "1", "stretch"});
    return fit_for(model, std::move(head), Fit::Rank::Evidence, family,
                   {"rgb", "127", "1/128", "stretch"});
}

Fit fit_priors(const ModelFacts& model, bool refines) {
    Head head{parse_priors(model.settings.text(kPriors.name), kPriors.name)};
    int64_t priors = 0;
    for (const Level& level : head.levels)
        priors += level.size();
    if (priors == 0 || !take_boxes_and_scores(model, head.levels, refines))
        return Fit::no(concat("Its description has ", priors, " priors, which do not fit the ",
                              "outputs ", shapes_of(model.outputs),
                              refines ? " named arm_loc, odm_loc and odm_conf" : "",
                              ". Correct priors or class-count, or use the model's own prototxt."),
                       Fit::Rank::Almost);

    Variances variances = kUsualVariances;
    const auto given = model.settings.numbers(kVariances.name);
    std::copy(given.begin(), given.end(), variances.begin());
    const bool has_y_first = is_y_first(model);
    const Rect input{0, 0, model.input_size.width, model.input_size.height};
    head.locate = [=](const Site& site, Object& object) {
        Prior prior{site.centre(), site.anchor_size()};
        prior = site.level.clips ? clipped(prior, input) : prior;
        if (refines)
            prior = clipped(prior.moved(site, site.level.more, variances), input);
        object.box =
            prior.moved(site, site.level.boxes, refines ? kUsualVariances : variances, has_y_first)
                .box();
    };
    return fit_of(model, std::move(head), refines ? kRefineDet : kSsd, !has_y_first);
}

/// What a trial shows of two tables.
struct Evidence {
    bool has_background =
        false; ///< Each row's scores add up to 1, and the first nearly always wins.
    bool has_corners = false;
};

Evidence look_at(const std::vector<TensorView>& tensors, const Level& rows) {
    int quiet = 0;
    int ordered = 0;
    for (int row = 0; row < rows.grid.width; ++row) {
        const Site site{tensors, rows, row, 0, 0};
        float sum = 0;
        for (int index = 0; index < rows.scores.count; ++index)
            sum += std::abs(site.at(rows.scores, index));
        quiet += std::abs(sum - 1) < 0.02F && site.at(rows.scores, 0) > 0.5F ? 1 : 0;
        const auto at = [&](int index) { return site.at(rows.boxes, index); };
        ordered += at(2) > at(0) && at(3) > at(1) && at(2) < 4 && at(3) < 4 ? 1 : 0;
    }
    return {quiet > 0.9 * rows.grid.width, ordered > 0.98 * rows.grid.width};
}

/// A model that applies its priors itself gives corners from 0 to 1.
Fit fit_decoded(const ModelFacts& model, bool is_asked_for) {
    const std::string needs_priors =
        concat("An SSD that gives offsets, as in ", shapes_of(model.outputs),
               ", needs its priors. ", "Put the model's prototxt beside it, or set priors.");
    const Dims* shape = model.outputs.size() == 2 ? &model.outputs[0].shape : nullptr;
    if (!shape || shape->size() < 3 || (*shape)[1] < 2)
        return Fit::no(needs_priors);
    Head head{{{{static_cast<int>((*shape)[1]), 1}, {}, {}, {{}}}}};
    if (!take_boxes_and_scores(model, head.levels, false))
        return Fit::no(needs_priors);
    const auto* tried = model.trial();
    if (!tried && !is_asked_for)
        return Fit::no(needs_priors);
    const Evidence seen = tried ? look_at(*tried, head.levels[0]) : Evidence{true, true};
    if (!seen.has_corners || !(seen.has_background || is_asked_for))
        return Fit::no(needs_priors, seen.has_background ? Fit::Rank::Almost : Fit::Rank::No);

    const int x = is_y_first(model) ? 1 : 0;
    head.locate = [x, input = model.input_size](const Site& site, Object& object) {
        const auto at = [&](int index) { return site.at(site.level.boxes, index ^ x); };
        object.box = {at(0) * input.width, at(1) * input.height, at(2) * input.width,
                      at(3) * input.height};
    };
    return fit_of(model, std::move(head), kSsd, false);
}

Fit fit(const ModelFacts& model) {
    const std::string family = model.settings.text(kFamily.name);
    const bool refines = std::any_of(model.outputs.begin(), model.outputs.end(), [](auto& output) {
        return output.name.find("odm_loc") != std::string::npos;
    });
    if (Fit list = fit_detection_output(model); list.rank != Fit::Rank::No)
        return list;
    if (model.settings.find(kPriors.name))
        return fit_priors(model, refines || family == kRefineDet);
    if (refines)
        return Fit::no("A RefineDet needs its priors. Put the model's prototxt beside it, or set "
                       "priors.",
                       Fit::Rank::Almost);
    return fit_decoded(model, !family.empty());
}

} // namespace

const DecoderFactory& ssd_decoder() {
    static const DecoderFactory factory{kDecoderVersion,
                                        kSsd,
                                        fit,
                                        {kPriors, kVariances, kBoxOrder, kScores},
                                        object_options(kLeastScore),
                                        {kSsd, kTensorFlows, kRefineDet}};
    return factory;
}

} // namespace npu
