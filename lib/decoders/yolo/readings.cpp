#include "decoders/yolo/readings.h"

#include "decoders/yolo/anchor_head.h"
#include "decoders/yolo/extras.h"
#include "decoders/yolo/raw_heads.h"
#include "decoders/yolo/table_heads.h"

namespace npu::yolo {

namespace {

Readings anchor_readings(const HeadQuery& query, const Pyramid& pyramid) {
    Reading reading{anchor_head(query, pyramid)};
    reading.natural_family = reading.head.family;
    const auto guesses = guess_extras(query.hints, pyramid.prototypes, false);
    const auto& count = query.hints.class_count;
    for (const ExtrasGuess& guess : guesses) {
        if (count.value_or(reading.head.class_count) == reading.head.class_count &&
            apply(guess, query.hints, pyramid.prototypes, reading.head))
            return {reading};
    }
    return {};
}

Readings pyramid_readings(const HeadQuery& query, const Pyramid& pyramid) {
    const auto& family = query.hints.family;
    if (family && is_anchor_family(*family) && query.hints.columns.empty())
        return anchor_readings(query, pyramid);
    if (!family && query.hints.columns.empty() && surely_has_anchors(query, pyramid))
        throw UnknownHead(
            "The outputs ", shapes_of(query.model.outputs), " are heads with anchors, ",
            "and nothing in them tells the box formula. Set family to yolov2, yolov3, ",
            "yolov4, yolov5 or yolov7; gst-npu diagnose can try them.");
    return anchor_free_readings(query, pyramid);
}

/// The heads may also be flattened into a table, undecoded. Of exporters, only YOLOX does that.
Readings readings_in(const HeadQuery& query, const Table& table) {
    Readings readings = table_readings(query, table);
    const auto pyramid = table.as_pyramid(query.model.input_size);
    for (Reading& reading : pyramid ? anchor_free_readings(query, *pyramid) : Readings()) {
        Head& head = reading.head;
        const bool is_yolox_export = head.columns == "offsets,objectness,scores" &&
                                     table.has_rows_first && table.parts.size() == 1;
        if (is_yolox_export) {
            head.scores = ScoreKind::Probabilities;
            reading.rank = head.extras == Extras::None && head.grids[0].extras.channels > 0 ? 4 : 1;
        } else {
            reading.rank += 2 * Reading::kUnusual;
            reading.is_familys_own &= !query.hints.family || head.grids[0].box.channels > 4;
            reading.is_familys_own &= query.hints.family != Family::Yolov10;
        }
        readings.push_back(std::move(reading));
    }
    return readings;
}

Readings by_shapes(const HeadQuery& query) {
    if (query.hints.family == Family::Darknet)
        return darknet_readings(query);
    if (const auto table = find_table(query.model))
        return readings_in(query, *table);
    const auto pyramid = find_pyramid(query.model);
    return pyramid ? pyramid_readings(query, *pyramid) : Readings();
}

} // namespace

Readings list_readings(const HeadQuery& query) {
    const Hints& hints = query.hints;
    Readings readings;
    for (Reading& reading : by_shapes(query)) {
        Head& head = reading.head;
        if (!hints.columns.empty()) {
            if (head.columns != hints.columns)
                continue;
            reading.is_familys_own = true;
            reading.rank = std::min(reading.rank, Reading::kUnusual - 1);
        }
        head.input = query.model.input_size;
        head.family = hints.family.value_or(reading.natural_family);
        head.scores = hints.scores.value_or(head.scores);
        head.normalized_boxes =
            head.is_decoded() && hints.normalized_boxes.value_or(head.normalized_boxes);
        readings.push_back(std::move(reading));
    }
    // A family whose own layouts do not fit at all is a mistake.
    if (std::none_of(readings.begin(), readings.end(), std::mem_fn(&Reading::is_familys_own)))
        return {};
    return readings;
}

bool may_need_anchor_family(const ModelFacts& model) {
    const auto pyramid = find_pyramid(model);
    return pyramid && may_have_anchors(*pyramid);
}

Settings settings_of(const Reading& reading, Source source) {
    const Head& head = reading.head;
    Settings settings;
    const auto set = [&](const char* key, std::string text) {
        settings.set(key, std::move(text), source);
    };
    set("family", name_in(kFamilies, head.family));
    if (!head.columns.empty())
        set("columns", head.columns);
    if (head.class_count > 0)
        set("class-count", concat(head.class_count));
    set("task", name_in(kTasks, head.extras));
    if (head.extras == Extras::Keypoints)
        set("keypoints", concat(head.keypoints.count, 'x', head.keypoints.values));
    if (head.has_anchors())
        set("anchors", numbers_text(anchors_of(head)));
    set("scores", name_in(kScoreKinds, head.scores));
    if (head.is_decoded())
        set("coordinates", name_in(kIsNormalized, head.normalized_boxes));
    if (reading.has_twin_outputs) {
        std::vector<size_t> outputs;
        for (const Grid& grid : head.grids) {
            if (std::count(outputs.begin(), outputs.end(), grid.classes.output) == 0)
                outputs.push_back(grid.classes.output);
        }
        set("score-outputs", join(outputs, ","));
    }
    return settings;
}

void fit_to_shapes(const ModelFacts& model, const std::vector<TensorView>& tensors, Head& head) {
    std::optional<int64_t> rows;
    for (size_t output = 0; output < tensors.size(); ++output) {
        const Dims& shape = tensors[output].info->shape;
        const Dims& expected = model.outputs[output].shape;
        const auto row_axis = head.row_axes.find(output);
        bool fits = shape.size() == expected.size();
        for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
            const bool has_rows = row_axis != head.row_axes.end() && row_axis->second == axis;
            if (has_rows && !rows)
                rows = shape[axis];
            fits = shape[axis] == (has_rows ? *rows : expected[axis]);
        }
        if (!fits)
            throw Error(Error::Kind::Model, "An output of ", model.path, " changed from ",
                        to_string(expected), " to ", to_string(shape),
                        ". Export the model with fixed output shapes.");
    }
    if (!rows)
        return;
    // Beside an output of a fixed length, the others may not grow.
    const size_t outputs_with_rows =
        tensors.size() - (head.count_output ? 1 : 0) - (head.prototypes.field.channels > 0 ? 1 : 0);
    const auto [output, axis] = *head.row_axes.begin();
    if (head.row_axes.size() < outputs_with_rows)
        rows = std::min(*rows, model.outputs[output].shape[axis]);
    if (head.count_output) {
        if (const float used = tensors[*head.count_output].at(0); used >= 0 && used < *rows)
            rows = static_cast<int64_t>(used);
    }
    head.grids[0].columns = *rows;
}

} // namespace npu::yolo
