#pragma once

#include <functional>

#include <gst/gst.h>

namespace npu::gst {

/// An npuoverlay that is lent this shows it each frame once that is pixelated, and before it is
/// drawn on. It may keep a reference.
struct FrameTap {
    std::function<void(GstBuffer*)> see;
};

} // namespace npu::gst
