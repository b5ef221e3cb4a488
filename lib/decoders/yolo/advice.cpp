#include "decoders/yolo/advice.h"

#include "decoders/common/shapes.h"
#include "decoders/yolo/readings.h"

namespace npu::yolo {

namespace {

constexpr size_t kMostOffered = 4;

constexpr char kAnchorAdvice[] =
    " If its heads have anchors, set family to yolov2, yolov3, yolov4, "
    "yolov5 or yolov7; gst-npu diagnose can try them.";

const char* shapes_taken_by(Family family) {
    switch (family) {
    case Family::Yolov2:
    case Family::Yolov3:
    case Family::Yolov4:
        return "raw heads [1,anchors*(5+classes),H,W]";
    case Family::Yolov5:
    case Family::Yolov6:
        return "[1,N,5+classes] or raw heads";
    case Family::Yolov7:
        return "[1,N,5+classes], [N,7] or raw heads";
    case Family::Yolox:
        return "[1,N,5+classes] with one row for each cell, or raw heads";
    case Family::YoloxDecoded:
        return "[1,N,5+classes]";
    case Family::Yolov8:
        return "[1,4+classes,N], [1,N,6] or raw heads";
    case Family::Yolov10:
        return "[1,N,6] or raw heads";
    case Family::Yolo26:
        return "[1,N,6], [1,4+classes,N] or raw heads";
    case Family::PpYoloe:
        return "raw heads of 4 or 68 box channels";
    case Family::RtDetr:
        return "[1,N,4+classes] or [1,N,6]";
    case Family::Darknet:
        break;
    }
    return "[N,5+classes]";
}

std::string text_of(const Settings& settings) {
    std::vector<std::string> pairs;
    for (const Setting& setting : settings.all())
        pairs.push_back(setting.key + "=" + setting.text);
    return join(pairs, " ");
}

/// The settings that narrow the readings, but for the family.
std::string stated_in(const ModelFacts& model) {
    Settings all = stated_by_exporter(model);
    all.overlay(model.settings);
    return text_of(checked(keys(), all));
}

/// As if nothing were stated.
std::optional<Contest> open_contest(const ModelFacts& model,
                                    const std::vector<TensorView>* tensors) {
    try {
        Contest contest(model, Hints());
        if (tensors)
            contest.hear(*tensors);
        return contest;
    } catch (const UnknownHead&) {
        return std::nullopt;
    }
}

std::string what_does_not_fit(const ModelFacts& model, const Contest& contest) {
    const std::string shapes = shapes_of(model.outputs);
    const std::string stated = stated_in(model);
    const auto& family = contest.hints().family;
    if (!contest.fault().empty())
        return concat("The outputs ", shapes, " do not decode as ",
                      family ? name_in(kFamilies, *family) : "their shapes suggest",
                      stated.empty() ? "" : " with ", stated, ": ", contest.fault(), ".");
    if (contest.hints().extras == Extras::Mask)
        return concat(
            "Masks need prototypes at a quarter of the input's size and a coefficient for ",
            "each, but the model gives ", shapes, ".");
    if (family)
        return concat("The family ", name_in(kFamilies, *family), " takes ",
                      shapes_taken_by(*family), ", but the model gives ", shapes,
                      stated.empty() ? "" : " with ", stated, ".");
    return concat("The outputs ", shapes, " do not fit ",
                  stated.empty() ? "a known layout" : stated, ".");
}

} // namespace

std::string offer(const std::vector<const Reading*>& readings, const ModelFacts& model) {
    std::vector<std::string> choices;
    for (const Reading* reading : readings) {
        std::string choice = concat('"', text_of(settings_of(*reading, Source::User)), '"');
        if (choices.size() < kMostOffered &&
            std::count(choices.begin(), choices.end(), choice) == 0)
            choices.push_back(std::move(choice));
    }
    return concat("Set ", join(choices, " or "),
                  ", as properties, as options, or one a line in the .modelinfo.",
                  may_need_anchor_family(model) ? kAnchorAdvice : "");
}

std::string clash_with_family(const Contest& contest, const ModelFacts& model) {
    Reading reading = *contest.leader();
    const auto& stated = contest.hints().family;
    // Any family's boxes may end up beside a class's number.
    if (!stated || reading.is_familys_own || reading.head.numbers_classes ||
        is_yolox(*stated) == is_yolox(reading.natural_family))
        return "";
    reading.head.family = reading.natural_family;
    return concat("Its outputs ", shapes_of(model.outputs), " are not those of ",
                  name_in(kFamilies, *stated), ". ", offer({&reading}, model));
}

std::string explain_misfit(const ModelFacts& model, const Contest& contest,
                           const std::vector<TensorView>* tensors) {
    const std::string fault = what_does_not_fit(model, contest);
    const auto open = open_contest(model, tensors);
    if (open && open->leader())
        return concat(fault, " ", offer(open->leaders(), model));
    if (!open || may_need_anchor_family(model))
        return fault + kAnchorAdvice;
    return fault + " No other layout that is supported fits either. For a detector, " +
           "check mean and scale with gst-npu diagnose.";
}

bool may_fit_otherwise(const ModelFacts& model, const std::vector<TensorView>* tensors) {
    const auto open = open_contest(model, tensors);
    return !open || open->leader() || may_need_anchor_family(model);
}

} // namespace npu::yolo
