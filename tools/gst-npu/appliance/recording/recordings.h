#pragma once

#include <memory>

#include <gst/gst.h>

#include "appliance/recording/ring.h"

namespace npu::appliance {

/// Steers one sink of one connection away from the files of earlier ones. It must outlive the
/// sink's streaming.
class Recorder {
public:
    Recorder() = default;
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    virtual ~Recorder() = default;

    /// To be called several times a second.
    virtual void look_after() {}
    /// After the pipeline has stopped.
    virtual void finish(bool had_frames) = 0;
};

/// Whether it writes files that need a Recorder. Throws if they could not be kept apart.
bool is_recording(GstElement* element);

/// For a pipeline that has not started.
std::vector<std::unique_ptr<Recorder>> make_recorders(GstElement* pipeline, Rings& rings,
                                                      const std::string& log_prefix);

} // namespace npu::appliance
