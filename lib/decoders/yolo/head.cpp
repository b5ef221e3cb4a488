#include "decoders/yolo/head.h"

#include <algorithm>

#include "decoders/yolo/exported_head.h"
#include "decoders/yolo/extras.h"
#include "decoders/yolo/raw_head.h"

namespace npu {

namespace {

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
    case Family::Darknet:
        return "[N,5+classes]";
    case Family::Segmentation:
        return "[1,classes,H,W]";
    case Family::Classifier:
    case Family::Embedding:
        break;
    }
    return "[1,N]";
}

Head recognize_as_hinted(const HeadQuery& query) {
    const Hints& hints = query.hints;
    auto head = recognize_exported_head(query);
    if (!head)
        head = recognize_raw_head(query);
    const auto is_table = [](const TensorInfo& output) { return output.shape.size() == 3; };
    if (!head && std::count_if(query.outputs.begin(), query.outputs.end(), is_table) > 1)
        throw UnknownHead("The model gives several tables, ", query.shapes(), ". Export it with ",
                          "only its main output, or cut it at the heads.");
    const int extras = known_extras(hints, {});
    if (!head && extras > 0)
        throw UnknownHead("The model gives ", query.shapes(), ", which is not a known YOLO layout ",
                          "with ", extras, " more values after the classes. Correct task, ",
                          "keypoints or family.");
    if (!head && hints.family)
        throw UnknownHead("The family ", name_in(kFamilies, *hints.family), " takes ",
                          shapes_taken_by(*hints.family), ", but the model gives ", query.shapes(),
                          ". Correct family, or leave it unset. Rows with an angle or keypoints ",
                          "need task or keypoints in the .modelinfo.");
    if (!head)
        throw UnknownHead("The model gives ", query.shapes(), ", which is not a known YOLO layout ",
                          "for a ", query.input.size, " input. If it is a YOLO, set family, or ",
                          "task or keypoints in the .modelinfo.");

    if (hints.class_count && head->class_count != *hints.class_count)
        throw UnknownHead("The outputs ", query.shapes(), " hold ", head->class_count,
                          " classes, but class-count or the model's metadata says ",
                          *hints.class_count, ". Correct family",
                          extras > 0 ? ", task, keypoints" : "", " or class-count.");
    head->scores = hints.scores.value_or(head->scores);
    head->normalized_boxes = hints.normalized_boxes.value_or(head->normalized_boxes);
    resolve_extras(query, *head);
    return *head;
}

} // namespace

std::optional<int> HeadQuery::likely_class_count() const {
    if (hints.class_count || !hints.labels)
        return hints.class_count;
    return hints.labels->names.size();
}

std::string HeadQuery::shapes() const {
    std::vector<std::string> all;
    all.reserve(outputs.size());
    for (const TensorInfo& output : outputs)
        all.push_back(to_string(output.shape));
    return join(all, " ");
}

Head recognize_head(const HeadQuery& query) {
    const size_t assumed = query.assumptions.size();
    try {
        return recognize_as_hinted(query);
    } catch (const UnknownHead&) {
        if (!query.hints.keypoints || query.hints.extras == Extras::Keypoints)
            throw;
    }
    // A model that was cut down to its boxes still has keypoints in its metadata.
    Hints boxes_only = query.hints;
    boxes_only.keypoints.reset();
    query.assumptions.resize(assumed);
    return recognize_as_hinted({query.outputs, query.input, boxes_only, query.assumptions});
}

} // namespace npu
