#pragma once

#include "base/video.h"
#include "boards/board.h"

// Between a board's modes and caps.

namespace npu::gst {

board::VideoMode mode_of(const GstVideoInfo& info);
GstVideoInfo info_for(const board::VideoMode& mode);

/// All that a board's video processor can make of a sensor's frames.
MiniRef<GstCaps> caps_within(const board::VideoMode& sensor);
/// The sensor's shape and rate, at no more than 1080p, as far as `caps` allow.
MiniRef<GstCaps> fixate_for(const board::VideoMode& sensor, MiniRef<GstCaps> caps);

} // namespace npu::gst
