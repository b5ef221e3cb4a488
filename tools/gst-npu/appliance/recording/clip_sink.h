#pragma once

#include <functional>
#include <string>

#include "base/handles.h"

namespace npu::appliance {

/// A filesink for splitmuxsink that leaves no empty file, and does not stop the pipeline when the
/// disk is full. It then calls `on_full_disk` with the reason, and drops the rest of that file.
gst::Ref<GstElement> make_clip_sink(std::function<void(const std::string&)> on_full_disk);

} // namespace npu::appliance
