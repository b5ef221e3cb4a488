#pragma once

#include "base/board_memory.h"
#include "base/video.h"
#include "infer/job.h"

namespace npu::gst {

/// Presents a buffer to the library, and maps it only if its pixels are read.
class FrameSource {
public:
    FrameSource(const GstVideoInfo& info, GstBuffer* buffer, const Turn& upright)
        : picture_{visible_rect(info, buffer), static_cast<double>(info.par_n) / info.par_d,
                   [this, &info, buffer]() -> const Image& {
                       if (!mapped_)
                           mapped_.emplace(info, buffer, GST_MAP_READ);
                       return mapped_->image();
                   },
                   upright, board_frame_of(buffer).get()} {}

    const Picture& picture() const { return picture_; }
    void unmap() { mapped_.reset(); }

private:
    std::optional<MappedFrame> mapped_;
    Picture picture_;
};

/// A picture that keeps its buffer.
inline std::shared_ptr<const Picture> retain_picture(const GstVideoInfo& info, GstBuffer* buffer,
                                                     const Turn& upright) {
    struct Retained {
        Retained(const GstVideoInfo& shown, GstBuffer* kept, const Turn& turn)
            : info(shown), buffer(gst_buffer_ref(kept)), source(info, kept, turn) {}

        GstVideoInfo info;
        MiniRef<GstBuffer> buffer;
        FrameSource source;
    };
    const auto retained = std::make_shared<Retained>(info, buffer, upright);
    return {retained, &retained->source.picture()};
}

} // namespace npu::gst
