#pragma once

#include "appliance/common/topology.h"

namespace npu::appliance {

/// The place in a pipeline whose frames are shown.
struct Viewpoint {
    size_t station = 0; ///< An npuoverlay's frames are taken before it draws.
    bool is_drawn_on = false;
};

/// It comes after all that pixelates, and has the most results with the least drawing. Nothing if
/// no frame passes every npuoverlay that pixelates.
std::optional<Viewpoint> choose_viewpoint(const std::vector<Station>& stations);

} // namespace npu::appliance
