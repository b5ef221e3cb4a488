#pragma once

#include "base/video.h"
#include "boards/board.h"

namespace npu::gst {

/// Brings a stream's frames into the board's memory, one at a time, unless they are there.
class Upload {
public:
    enum class Colors {
        AsTheyAre,
        FullBt601, ///< For hardware or a format that knows no other YUV.
    };

    Upload(board::Board& board, const GstVideoInfo& info, Colors colors);

    std::shared_ptr<const board::Frame> frame_for(GstBuffer* buffer);

private:
    board::Board& board_;
    GstVideoInfo info_;
    GstVideoInfo wanted_;
    Handle<GstVideoConverter, gst_video_converter_free> converter_;
    bool expands_range_;
    std::unique_ptr<board::FramePool> pool_;
};

/// Asks upstream for frames as they lie, which saves it a copy.
void accept_strides(GstQuery* allocation);

} // namespace npu::gst
