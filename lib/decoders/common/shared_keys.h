#pragma once

#include "base/keys.h"

// Settings that several decoders have.

namespace npu {

/// Of one model in one frame, whatever max-detections says.
inline constexpr int kMaxDecodedObjects = 10'000;

/// The registry declares this key, since it knows the families.
inline constexpr char kFamilyName[] = "family";

enum class ScoreKind { Logits, Probabilities };

inline constexpr Choice<ScoreKind> kScoreKinds[] = {{"logits", ScoreKind::Logits},
                                                    {"probabilities", ScoreKind::Probabilities}};

inline constexpr Key kScores = Key::choice("scores", "logits|probabilities",
                                           "Whether the scores lack their sigmoid or softmax");

inline constexpr Key kCoordinates =
    Key::choice("coordinates", "pixels|normalized", "The unit of decoded boxes and keypoints");

inline constexpr Key kScoreThreshold =
    Key::number("score-threshold", 0, 1, "0.25", "The least score of an object");
inline constexpr Key kIouThreshold =
    Key::number("iou-threshold", 0, 1, "0.45",
                "The overlap above which the weaker of two boxes of a class is dropped");
inline constexpr Key kMaxDetections =
    Key::integer("max-detections", 1, kMaxDecodedObjects, "300", "The most objects in a frame");
inline constexpr Key kClasses =
    Key::text("classes", "The classes to keep, as labels or numbers between commas (unset: all)");
inline constexpr Key kClassThresholds = Key::text(
    "class-thresholds", "Least scores in place of score-threshold, such as person=0.5,dog=0.3");

/// Those of every decoder that finds objects.
inline Keys object_options(const Key& least_score = kScoreThreshold) {
    return {least_score, kIouThreshold, kMaxDetections, kClasses, kClassThresholds};
}

} // namespace npu
