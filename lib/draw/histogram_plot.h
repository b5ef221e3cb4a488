#pragma once

#include "draw/canvas.h"
#include "npu/results.h"

namespace npu::draw {

/// Stacks a strip of bars for each histogram in the top right corner.
void plot_histograms(const Canvas& canvas, const std::vector<Histogram>& histograms);

} // namespace npu::draw
