#include "decoders/yolo/hints.h"

#include "base/text.h"
#include "decoders/common/shapes.h"
#include "decoders/registry.h"

namespace npu::yolo {

namespace {

constexpr int kMaxKeypoints = 65'536;

constexpr Choice<Family> kGroupIds[] = {{"yolo-v8-out", Family::Yolov8},
                                        {"yolo-v8-segmentation-out", Family::Yolov8},
                                        {"yolo-26-end2end-out", Family::Yolo26},
                                        {"yolox-out", Family::Yolox}};

/// What exporters write between the underscores of an output's name.
constexpr Choice<const char*> kWordsInNames[] = {
    {"batchno", "batch"},        {"batch", "batch"},          {"classid", "class"},
    {"class", "class"},          {"label", "class"},          {"score", "score"},
    {"conf", "score"},           {"x1y1x2y2", "x1,y1,x2,y2"}, {"xyxy", "x1,y1,x2,y2"},
    {"y1x1y2x2", "y1,x1,y2,x2"}, {"yxyx", "y1,x1,y2,x2"},     {"cxcywh", "cx,cy,w,h"}};

std::string version_in(std::string_view family) {
    std::string name = lower_case(trim(family));
    for (const std::string_view prefix : {"yolo", "-", "_", " ", "v"}) {
        if (starts_with(name, prefix))
            name.erase(0, prefix.size());
    }
    return name;
}

/// "17x3", "[17, 3]" or "17".
std::optional<KeypointShape> to_keypoint_shape(std::string_view text) {
    const auto sizes = words(text, "xX,;[]() \t");
    if (sizes.empty() || sizes.size() > 2)
        return std::nullopt;
    const int count = to_int(sizes[0]).value_or(0);
    const int values = sizes.size() == 1 ? 3 : to_int(sizes[1]).value_or(0);
    if (count < 1 || count > kMaxKeypoints || (values != 2 && values != 3))
        return std::nullopt;
    return KeypointShape{count, values};
}

std::string check_keypoints(std::string_view text, std::string_view origin) {
    const auto shape = to_keypoint_shape(text);
    if (!shape)
        throw Error(Error::Kind::Settings, origin, " is \"", text,
                    "\". Give their count and 2 or 3 values for each, such as 17x3.");
    return concat(shape->count, 'x', shape->values);
}

std::string check_anchors(std::string_view text, std::string_view origin) {
    const auto anchors = parse_numbers(text, origin);
    if (anchors.empty() || anchors.size() % 2 != 0 ||
        *std::min_element(anchors.begin(), anchors.end()) <= 0)
        throw Error(Error::Kind::Settings, origin, " is \"", text,
                    "\". Give pairs of a positive width and height, such as 10,13,16,30.");
    return numbers_text(anchors);
}

std::string check_columns(std::string_view text, std::string_view origin) {
    constexpr Key kColumn = Key::choice(
        "", "x1|y1|x2|y2|cx|cy|w|h|distances|offsets|objectness|scores|score|class|batch", "");
    std::vector<std::string> columns;
    for (const auto word : words(text, ",; \t[]"))
        columns.push_back(checked(kColumn, word, concat("A word of ", origin)));
    return join(columns, ",");
}

constexpr Key kColumns = Key::text(
    "columns", "The order of a candidate's values, such as x1,y1,x2,y2,score,class", check_columns);
constexpr Key kClassCount = Key::integer("class-count", 1, kMaxClasses, "",
                                         "How many classes there are, where other values follow");
constexpr Key kTask =
    Key::choice("task", "detect|segment|pose|obb", "What the values after the classes are");
constexpr Key kKeypoints = Key::text(
    "keypoints", "Their count and the values of each, such as 17x3 or 4x2", check_keypoints);
constexpr Key kAnchors = Key::numbers(
    "anchors", "Widths and heights for raw anchor-based heads, finest head first", check_anchors);
constexpr Key kScoreOutputs = Key::numbers(
    "score-outputs",
    "Which outputs hold the scores, counted from 0, if boxes and scores have one shape");

/// Empty unless the name is nothing but a list of all the columns.
std::string columns_in_name(const TensorInfo& output) {
    std::vector<std::string> columns;
    for (const auto word : words(output.name, "_")) {
        const auto* known =
            std::find_if(std::begin(kWordsInNames), std::end(kWordsInNames),
                         [&](const auto& one) { return same_name(word, one.name); });
        if (known == std::end(kWordsInNames))
            return "";
        columns.emplace_back(known->value);
    }
    const std::string text = join(columns, ",");
    const int64_t width = words(text, ",").size();
    return width > 5 && !output.shape.empty() && output.shape.back() == width ? text : "";
}

std::map<size_t, Role> roles_in(const Settings& settings, const std::vector<TensorInfo>& outputs) {
    constexpr Choice<Role> kRoles[] = {{"boxes", Role::Boxes}, {"scores", Role::Scores}};
    const std::vector<float> scores = settings.numbers(kScoreOutputs.name);
    for (const float number : scores) {
        if (number < 0 || number >= outputs.size() || number != std::floor(number))
            throw Error(Error::Kind::Settings, "score-outputs has ", number,
                        ", but the model's outputs are 0 to ", outputs.size() - 1, ".");
    }
    std::map<size_t, Role> roles;
    for (size_t output = 0; output < outputs.size(); ++output) {
        if (const auto role = choice_in(settings, role_key(outputs[output].name).c_str(), kRoles))
            roles[output] = *role;
        if (std::count(scores.begin(), scores.end(), static_cast<float>(output)) > 0)
            roles[output] = Role::Scores;
    }
    return roles;
}

} // namespace

Hints::Hints(const ModelFacts& model) {
    Settings settings = stated_by_exporter(model);
    settings.overlay(model.settings);

    family = choice_in(settings, kFamily.name, kFamilies);
    columns = settings.text(kColumns.name);
    class_count = settings.number(kClassCount.name);
    if (!model.labels.empty())
        label_count = model.labels.size();
    if (settings.find(kAnchors.name))
        anchors = settings.numbers(kAnchors.name);
    scores = choice_in(settings, kScores.name, kScoreKinds);
    normalized_boxes = choice_in(settings, kCoordinates.name, kIsNormalized);
    keypoints = to_keypoint_shape(settings.text(kKeypoints.name));
    roles = roles_in(settings, model.outputs);

    // A user who gives keypoints wants them. A model may have been cut down to its boxes.
    if (const Setting* given = settings.find(kKeypoints.name);
        given && given->source >= Source::SideFile &&
        (!settings.find(kTask.name) || settings.find(kTask.name)->source < given->source))
        settings.set(kTask.name, "pose", given->source);
    extras = choice_in(settings, kTask.name, kTasks);
}

const Keys& keys() {
    static const Keys all{kColumns, kClassCount, kTask,        kKeypoints,
                          kAnchors, kScores,     kCoordinates, kScoreOutputs};
    return all;
}

Settings stated_by_exporter(const ModelFacts& model) {
    Settings settings;
    const auto state = [&](const Key& key, const std::string& text) {
        if (!text.empty())
            settings.set(key.name, text, Source::Model);
    };
    // Masks and keypoints go by the outputs, since a model may have been cut down to its boxes.
    if (const std::string task = task_of(model); task == "obb" || task == "detect")
        state(kTask, task);
    if (const auto shape = to_keypoint_shape(metadata_of(model, "kpt_shape")))
        state(kKeypoints, concat(shape->count, 'x', shape->values));

    if (metadata_of(model, "format") == "darknet" && metadata_of(model, "regions") == "1")
        state(kFamily, name_in(kFamilies, Family::Darknet));
    if (metadata_of(model, "head") == "RTDETRDecoder" ||
        lower_case(metadata_of(model, "description")).find("ultralytics rt-detr") == 0)
        state(kFamily, name_in(kFamilies, Family::RtDetr));
    if (model.outputs.size() == 1)
        state(kColumns, columns_in_name(model.outputs[0]));
    return settings;
}

std::string family_called(std::string_view text) {
    for (const auto& family : kFamilies) {
        if (same_name(version_in(text), version_in(family.name)))
            return name_in(kFamilies, family.value);
    }
    for (const auto& id : kGroupIds) {
        if (same_name(text, id.name))
            return name_in(kFamilies, id.value);
    }
    return "";
}

} // namespace npu::yolo
