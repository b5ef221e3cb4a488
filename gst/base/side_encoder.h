#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include <gst/video/video.h>

#include "base/side_chain.h"

namespace npu::gst {

/// Encodes frames beside the pipeline, with the first encoder that takes them: a board's, or else
/// the CPU's. It serves one thread at a time.
class SideEncoder {
public:
    enum class Kind {
        Snapshot,   ///< A JPEG of full size.
        Preview,    ///< A JPEG that is quick to make and to send.
        Video,      ///< H.264 as MP4 wants it, or VP8 where nothing encodes that.
        DrawnVideo, ///< The same, with the frames' results drawn in.
    };

    explicit SideEncoder(Kind kind) : kind_(kind) {}

    /// Returns what has come out since the last call. Throws if no encoder can be had.
    std::vector<MiniRef<GstSample>> encode(GstBuffer* frame, GstCaps* caps, GstClockTime time);
    /// The bytes of a JPEG.
    std::string picture_of(GstBuffer* frame, GstCaps* caps);

private:
    bool is_video() const { return kind_ == Kind::Video || kind_ == Kind::DrawnVideo; }
    std::vector<std::string> lines_for(const GstVideoInfo& info) const;
    void open_with(GstBuffer* frame, GstCaps* caps, GstClockTime time);
    void push(GstBuffer* frame, GstCaps* caps, GstClockTime time);

    const Kind kind_;
    MiniRef<GstCaps> caps_;
    GstClockTime last_key_ = 0;
    GstClockTime pictures_ = 0;
    std::mutex mutex_; ///< Guards `encoded_`.
    std::vector<MiniRef<GstSample>> encoded_;
    std::optional<SideChain> chain_;
};

} // namespace npu::gst
