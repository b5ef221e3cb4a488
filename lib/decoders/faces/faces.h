#pragma once

#include "decoders/common/dense_head.h"

// Each gives a Fit of no rank for other shapes.

namespace npu::faces {

inline constexpr int kLandmarks = 5;

Fit fit_scrfd(const ModelFacts& model);
Fit fit_yunet(const ModelFacts& model);
Fit fit_retinaface(const ModelFacts& model);
Fit fit_densebox(const ModelFacts& model);

/// Each lies at the anchor's centre, plus its two values times `unit`.
void add_landmarks(const dense::Site& site, const Point& unit, Object& face);

} // namespace npu::faces
