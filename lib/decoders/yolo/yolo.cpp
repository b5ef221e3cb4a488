// YOLO and its relatives: which models the decoder fits, and what it knows of them beforehand.

#include "decoders/registry.h"
#include "decoders/yolo/advice.h"
#include "decoders/yolo/readings.h"
#include "decoders/yolo/yolo_decoder.h"

namespace npu {

namespace yolo {

namespace {

constexpr Channels kUnitScale{1 / 255.F, 1 / 255.F, 1 / 255.F};

PixelHints defaults_for(Family family) {
    constexpr Channels kNoMean{0, 0, 0};
    switch (family) {
    case Family::Yolox:
    case Family::YoloxDecoded:
        return {ColorOrder::Bgr, kNoMean, Channels{1, 1, 1}, ResizeMode::TopLeft, {}};
    case Family::Yolov2:
    case Family::Yolov3:
    case Family::Yolov4:
    case Family::Darknet:
        return {ColorOrder::Rgb, kNoMean, kUnitScale, ResizeMode::Stretch, 128};
    case Family::PpYoloe:
        return {ColorOrder::Rgb,
                Channels{123.675F, 116.28F, 103.53F},
                Channels{1 / 58.395F, 1 / 57.12F, 1 / 57.375F},
                ResizeMode::Stretch,
                {}};
    case Family::RtDetr:
        return {ColorOrder::Rgb, kNoMean, kUnitScale, ResizeMode::Stretch, {}};
    default:
        return {ColorOrder::Rgb, kNoMean, kUnitScale, ResizeMode::Letterbox, {}};
    }
}

/// Its layout may be any exporter's, but its weights betray a model that takes 0 to 255. Those of
/// YOLOX-Nano have a gain of 0.13, and those of YOLOs that take 0 to 1 have from 4 to 20.
bool has_weights_of_yolox(const ModelFacts& model) {
    return model.input_gain > 0 && model.input_gain < 0.2F;
}

/// The labels and the pixels are chosen before the first frame. All else can wait for it.
bool needs_trial(const Contest& contest, const ModelFacts& model) {
    const Reading* leader = contest.leader();
    const bool are_pixels_open = !model.settings.find(kScale.name) && !contest.hints().family;
    const auto& readings = contest.readings();
    return std::any_of(readings.begin(), readings.end(), [&](const Reading& other) {
        return !leader || other.head.class_count != leader->head.class_count ||
               (are_pixels_open && readings.size() > 1 && is_yolox(other.natural_family));
    });
}

/// Each of the leader's settings, with how sure it is.
Settings findings_of(const Contest& contest, bool is_tried) {
    const Reading& leader = *contest.leader();
    const Head& head = leader.head;
    const bool has_values = leader.rows_seen > 0;
    const auto leaders = contest.leaders();
    const Settings all = settings_of(leader, Source::Open);

    Settings found;
    for (const auto& [key, text, open] : all.all()) {
        const auto agrees = [&key = key, &text = text](const Reading& other) {
            return settings_of(other, Source::Open).text(key) == text;
        };
        const auto& rivals = contest.readings();
        // The names of families stand for little but pixels, and their own layouts lead.
        const bool is_sure = key == kFamily.name || key == "class-count"
                                 ? leaders.size() == 1 && (has_values || leader.rank == 0)
                                 : std::all_of(rivals.begin(), rivals.end(), agrees);
        const bool needs_values = key == kScores.name || key == "coordinates";
        found.set(key, text,
                  !is_sure || (needs_values && !has_values) ? open
                  : is_tried && has_values                  ? Source::Values
                                                            : Source::Shapes);
    }

    const auto assume = [&](const char* key) {
        found.erase(key);
        found.set(key, all.text(key), Source::Usual);
    };
    if (head.has_anchors())
        assume("anchors");
    if (head.yolo26_formulas)
        assume(kFamily.name);
    // No value tells what the extras of a raw head are.
    if (!head.is_decoded() && head.extras != Extras::Mask && head.grids[0].extras.channels > 0 &&
        !contest.hints().keypoints) {
        assume("task");
        if (head.extras == Extras::Keypoints)
            assume("keypoints");
    }
    return found;
}

/// One scale cannot serve both pixel coordinates and scores, which all round to 0 or 1.
void warn_of_coarse_scores(const ModelFacts& model, const Head& head, Fit& fit) {
    const Grid& grid = head.grids[0];
    if (!head.is_decoded() && head.scores == ScoreKind::Logits)
        return;
    const TensorInfo& output =
        model.outputs[(head.numbers_classes ? *grid.objectness : grid.classes).output];
    float step = is_integer(output.type) ? output.quantization.scale : 0;
    if (const auto rounded = model.output_steps.find(output.name);
        rounded != model.output_steps.end())
        step = rounded->second;
    if (step > 0.1F)
        fit.warnings.push_back(concat("Scores share a quantiser with boxes in the output \"",
                                      output.name, "\" of ", model.path,
                                      ", so they move in steps of ", step,
                                      " and most become 0. Quantise the model again with ",
                                      "its decoding left in float, or cut it at the heads."));
}

/// As when anchors in pixels are taken for cells. Each box would fill the picture.
bool has_giant_anchors(const Head& head, const Size& input) {
    return std::any_of(head.grids.begin(), head.grids.end(),
                       [&](const Grid& grid) { return grid.anchor_width > 4 * input.width; });
}

Fit fit_with(const std::shared_ptr<const ModelFacts>& model, Contest contest) {
    const auto* tried =
        model->is_inspected || needs_trial(contest, *model) ? model->trial() : nullptr;
    if (tried)
        contest.hear(*tried);
    if (!contest.leader()) {
        const bool is_near = may_fit_otherwise(*model, nullptr);
        tried = is_near && !tried ? model->trial() : tried;
        return Fit::no(explain_misfit(*model, contest, tried),
                       is_near && may_fit_otherwise(*model, tried) ? Fit::Rank::Almost
                                                                   : Fit::Rank::No);
    }
    if (std::string clash = clash_with_family(contest, *model); !clash.empty())
        return Fit::no(std::move(clash), Fit::Rank::Almost);

    const Head& head = contest.leader()->head;
    if (head.family == Family::Yolov2 && contest.hints().anchors &&
        has_giant_anchors(head, model->input_size))
        return Fit::no(
            "The anchors are far larger than the input. Give yolov2 its anchors in cells.",
            Fit::Rank::Almost);
    Fit fit{Fit::Rank::Shapes};
    fit.selects_objects = true;
    fit.class_count = head.class_count;
    fit.settings = findings_of(contest, tried != nullptr);
    const bool is_like_yolox = !contest.hints().family && has_weights_of_yolox(*model);
    fit.settings.overlay(
        defaults_for(is_like_yolox ? Family::Yolox : head.family).as_settings(Source::Usual));
    fit.settings.overlay(stated_by_exporter(*model));
    // Its metadata is that of Ultralytics' other models, which are letterboxed.
    if (head.family == Family::RtDetr && !task_of(*model).empty())
        fit.settings.set(kResize.name, "stretch", Source::Model);
    if (head.extras != Extras::Keypoints)
        fit.settings.erase("keypoints");
    warn_of_coarse_scores(*model, head, fit);
    fit.create = [model, contest] { return std::make_unique<YoloDecoder>(model, contest); };
    return fit;
}

Fit fit(const ModelFacts& facts) {
    const auto model = std::make_shared<const ModelFacts>(facts);
    try {
        return fit_with(model, Contest(*model, Hints(*model)));
    } catch (const UnknownHead& error) {
        return Fit::no(error.what(), Fit::Rank::Almost);
    }
}

std::vector<std::string> family_names() {
    std::vector<std::string> names;
    for (const auto& family : kFamilies)
        names.emplace_back(family.name);
    return names;
}

} // namespace

} // namespace yolo

const DecoderFactory& yolo_decoder() {
    static const DecoderFactory factory{kDecoderVersion,    "yolo",           yolo::fit,
                                        yolo::keys(),       object_options(), yolo::family_names(),
                                        yolo::family_called};
    return factory;
}

} // namespace npu
