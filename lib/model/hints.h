#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "media/input.h"
#include "base/parse.h"

namespace npu {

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
    Classifier,
    Embedding,
    Segmentation,
};

inline constexpr Choice<Family> kFamilies[] = {
    {"yolov2", Family::Yolov2},       {"yolov3", Family::Yolov3},
    {"yolov4", Family::Yolov4},       {"yolov5", Family::Yolov5},
    {"yolov6", Family::Yolov6},       {"yolov7", Family::Yolov7},
    {"yolov8", Family::Yolov8},       {"yolov9", Family::Yolov8},
    {"yolov10", Family::Yolov10},     {"yolo11", Family::Yolov8},
    {"yolo12", Family::Yolov8},       {"yolo26", Family::Yolo26},
    {"yolox", Family::Yolox},         {"yolox-decoded", Family::YoloxDecoded},
    {"darknet", Family::Darknet},     {"classifier", Family::Classifier},
    {"embedding", Family::Embedding}, {"segmentation", Family::Segmentation},
};

inline constexpr Choice<ColorOrder> kColorOrders[] = {{"rgb", ColorOrder::Rgb},
                                                      {"bgr", ColorOrder::Bgr}};

inline constexpr Choice<ResizeMode> kResizeModes[] = {
    {"letterbox", ResizeMode::Letterbox}, {"darknet-letterbox", ResizeMode::DarknetLetterbox},
    {"top-left", ResizeMode::TopLeft},    {"stretch", ResizeMode::Stretch},
    {"crop", ResizeMode::Crop},
};

enum class ScoreKind { Logits, Probabilities };
enum class Role { Boxes, Scores };

inline constexpr int kMaxClasses = 100'000;

/// What a detector gives for an object besides its box and its classes.
enum class Extras { None, Mask, Keypoints, Angle };

/// By Ultralytics' names.
inline constexpr Choice<Extras> kTasks[] = {{"detect", Extras::None},
                                            {"segment", Extras::Mask},
                                            {"pose", Extras::Keypoints},
                                            {"obb", Extras::Angle}};

/// COCO's, by default.
struct KeypointShape {
    int count = 17;
    int values = 3; ///< x and y, and with 3 the visibility.

    constexpr int channels() const { return count * values; }
};

/// The parts of PixelSettings that someone has stated.
struct PixelHints {
    std::optional<ColorOrder> color_order;
    std::optional<std::array<float, 3>> mean;
    std::optional<std::array<float, 3>> scale;
    std::optional<ResizeMode> resize;
    std::optional<int> pad_value;

    PixelSettings over(const PixelSettings& defaults) const;
};

struct Labels {
    std::vector<std::string> names;
    std::string origin;    ///< For errors.
    std::string unsplit{}; ///< A lone entry, which may instead be one name with commas.
};

/// What one source (the model's metadata, a .modelinfo, properties) states about a model.
struct Hints {
    std::optional<Family> family;
    std::optional<Labels> labels;
    std::optional<int> class_count;
    std::optional<std::vector<float>> anchors;
    std::optional<ScoreKind> scores;
    std::optional<bool> normalized_boxes;
    std::optional<Extras> extras;
    std::optional<KeypointShape> keypoints;
    std::optional<Size> input_size;
    std::optional<InputLayout> layout;
    PixelHints pixels;
    std::map<std::string, Role> roles; ///< By output name.
    std::vector<std::string> warnings;

    void overlay(const Hints& stronger);
};

/// Also takes the names as people shorten them, such as "v8" and "YOLOv11".
Family parse_family(std::string_view text, std::string_view origin);
std::vector<float> parse_anchors(std::string_view text, std::string_view origin);
/// "640x384", width first.
Size parse_size(std::string_view text, std::string_view origin);
/// "17x3", "[17, 3]" or "17".
std::optional<KeypointShape> to_keypoint_shape(std::string_view text);
/// One number for all channels, or three.
std::array<float, 3> parse_channels(std::string_view text, std::string_view origin);

} // namespace npu
