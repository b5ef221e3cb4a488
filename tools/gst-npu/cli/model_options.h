#pragma once

#include "cli/options.h"
#include "infer/stage.h"

// Options that mean the same in every subcommand. They are named after the elements' properties.

namespace npu::cli {

/// --backend, --labels, --threads, and those of description_keys(), such as --family.
void declare_model_options(Options& options, StageSettings& settings);

/// --color-order, --mean, --scale, --resize and --pad-value.
void declare_pixel_options(Options& options, PixelHints& overrides);

/// What `values` holds already is shown as the default.
void declare_options(Options& options, const Keys& keys, Settings& values);

/// Prints its warnings, and what was assumed.
void tell_about(const Description& model, const PixelHints& overrides);

/// Loads the model at `path`, and tells about it.
std::shared_ptr<const Stage> open_model(const std::string& path, StageSettings settings,
                                        const PixelHints& overrides);

} // namespace npu::cli
