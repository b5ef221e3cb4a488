#pragma once

#include <optional>
#include <string>

#include "base/handles.h"

namespace npu::cli {

/// A pipeline that decodes or encodes one file. It stops when it goes.
class MediaPipeline {
public:
    /// `line` is a launch line of the program's own; users' text goes in through element().
    explicit MediaPipeline(const std::string& line);
    MediaPipeline(const MediaPipeline&) = delete;
    MediaPipeline& operator=(const MediaPipeline&) = delete;
    ~MediaPipeline();

    /// The pipeline owns it.
    GstElement* element(const char* name) const;
    void play();

    /// The text of an error that has been posted.
    std::optional<std::string> failure() const;
    /// Waits for the end of the stream or an error, and gives the error's text.
    std::optional<std::string> wait_for_end() const;

    /// The next sample of the appsink "sink", or null at the end or once there is a failure().
    gst::MiniRef<GstSample> pull();

    /// Of the stream; nothing if it does not tell.
    std::optional<GstClockTime> duration() const;

private:
    void listen(GstClockTime patience, GstMessageType types) const;

    gst::Ref<GstElement> pipeline_;
    mutable std::optional<std::string> failure_;
};

} // namespace npu::cli
