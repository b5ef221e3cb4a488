#pragma once

#include <functional>

#include <gst/gst.h>

#include "track/timeline.h"

namespace npu::gst {

struct ClipSettings {
    std::string location = "clips";
    std::string events = "enter,cross,loiter,covered,blinded";
    std::string zones;
    std::string classes;
    int before_seconds = 5;
    int after_seconds = 5;
    int max_megabytes = 1000;
    int max_days = 30;
    int buffer_megabytes = 16;
    bool encode = false;
};

/// The work of npuclips, for its streaming thread. It is a loadable module, so that a board that
/// saves no clips does not pay for it.
class ClipRecorder {
public:
    struct Job {
        GstElement* element;
        ClipSettings settings;
        bool is_dry_run; ///< It only checks.
        std::function<void(const std::string&)> warn;
    };

    /// Returns when all is written.
    virtual ~ClipRecorder() = default;

    /// Returns the results with the names of the files in their events, or null if there are none.
    virtual std::shared_ptr<const Results> take(GstBuffer* frame, const Results* results,
                                                const FrameStamp& stamp) = 0;
    /// Ends the clip. The next frame does not follow from the last.
    virtual void cut() = 0;
};

} // namespace npu::gst

/// The one symbol that the module exports. The caller owns the result.
extern "C" __attribute__((visibility("default"))) npu::gst::ClipRecorder*
npu_record_clips(const npu::gst::ClipRecorder::Job& job);
