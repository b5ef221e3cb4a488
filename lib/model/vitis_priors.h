#pragma once

#include "formats/prototxt.h"
#include "npu/geometry.h"

// The prior boxes of Vitis AI's SSDs, as texts for the setting `priors`.

namespace npu::vitis {

/// From the `prior_box_param` blocks. TensorFlow's models order a cell's shapes otherwise.
std::string caffe_priors(const prototxt::Field& block, const Size& input, bool is_tf);

/// From the `anchor_generator` of TensorFlow's config. `grids` has each layer's rows and columns.
/// Empty for a kind of generator that the library does not know either.
std::string tensorflow_priors(const prototxt::Field& generator, const std::vector<float>& grids,
                              const Size& input);

} // namespace npu::vitis
