#pragma once

#include "cli/options.h"
#include "decoders/yolo/yolo_decoder.h"
#include "infer/stage.h"

// Options that mean the same in every subcommand. They are named after the elements' properties.

namespace npu::cli {

/// --backend, --family, --labels, --anchors, --input-size and --threads.
void declare_model_options(Options& options, StageSettings& settings);

/// --color-order, --mean, --scale, --resize and --pad-value.
void declare_pixel_options(Options& options, PixelHints& overrides);

/// --score-threshold, --iou-threshold, --max-detections and --classes.
void declare_decoder_options(Options& options, YoloSettings& settings);

/// Loads the model at `path`, and prints its warnings.
std::shared_ptr<const Stage> open_model(const std::string& path, StageSettings settings);

} // namespace npu::cli
