#pragma once

#include "decoders/common/shared_keys.h"
#include "npu/decoder.h"

// What users and exporters can state about a YOLO model.

namespace npu::yolo {

enum class Family {
    Yolov2,
    Yolov3,
    Yolov4,
    Yolov5,
    Yolov6,
    Yolov7,
    Yolov8,
    Yolov10,
    Yolo26,
    Yolox,
    YoloxDecoded,
    Darknet, ///< Rows that a Darknet region layer has decoded.
    RtDetr,
    PpYoloe,
};

inline constexpr Choice<Family> kFamilies[] = {
    {"yolov2", Family::Yolov2},   {"yolov3", Family::Yolov3},
    {"yolov4", Family::Yolov4},   {"yolov5", Family::Yolov5},
    {"yolov6", Family::Yolov6},   {"yolov7", Family::Yolov7},
    {"yolov8", Family::Yolov8},   {"yolov9", Family::Yolov8},
    {"yolov10", Family::Yolov10}, {"yolo11", Family::Yolov8},
    {"yolo12", Family::Yolov8},   {"yolo26", Family::Yolo26},
    {"yolox", Family::Yolox},     {"yolox-decoded", Family::YoloxDecoded},
    {"darknet", Family::Darknet}, {"rtdetr", Family::RtDetr},
    {"ppyoloe", Family::PpYoloe},
};

/// These alone take pixels of 0..255.
inline bool is_yolox(Family family) {
    return family == Family::Yolox || family == Family::YoloxDecoded;
}

/// What a detector gives for an object besides its box and its classes.
enum class Extras { None, Mask, Keypoints, Angle };

/// By Ultralytics' names.
inline constexpr Choice<Extras> kTasks[] = {{"detect", Extras::None},
                                            {"segment", Extras::Mask},
                                            {"pose", Extras::Keypoints},
                                            {"obb", Extras::Angle}};

inline constexpr Choice<bool> kIsNormalized[] = {{"pixels", false}, {"normalized", true}};

/// COCO's, by default.
struct KeypointShape {
    int count = 17;
    int values = 3; ///< x and y, and with 3 the visibility.

    constexpr int channels() const { return count * values; }
};

enum class Role { Boxes, Scores };

struct Hints {
    Hints() = default;
    explicit Hints(const ModelFacts& model);

    std::optional<Family> family;
    std::string columns;
    std::optional<int> class_count;
    std::optional<int> label_count; ///< Labels may be wrong, so they only break ties.
    std::optional<std::vector<float>> anchors;
    std::optional<ScoreKind> scores;
    std::optional<bool> normalized_boxes;
    std::optional<Extras> extras;
    std::optional<KeypointShape> keypoints;
    std::map<size_t, Role> roles; ///< By output.
};

const Keys& keys();
/// The values of those keys that the model's metadata and the names of its outputs give.
Settings stated_by_exporter(const ModelFacts& model);

/// Also takes the names as people shorten them, such as "v8" and "YOLOv11", and upstream's ids.
std::string family_called(std::string_view text);

} // namespace npu::yolo
