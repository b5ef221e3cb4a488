#include "elements/board/upload.h"

#include "base/board_memory.h"
#include "elements/board/video_mode.h"

namespace npu::gst {

Upload::Upload(board::Board& board, const GstVideoInfo& info, Colors colors)
    : board_(board), info_(info), wanted_(info) {
    if (colors == Colors::FullBt601 && GST_VIDEO_INFO_IS_YUV(&info)) {
        wanted_.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
        wanted_.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
    }
    if (!(colorimetry_of(wanted_) == colorimetry_of(info_)))
        converter_.reset(gst_video_converter_new(&info_, &wanted_, nullptr));
}

std::shared_ptr<const board::Frame> Upload::frame_for(GstBuffer* buffer) {
    const board::VideoMode mode = mode_of(wanted_);
    if (auto frame = board_frame_of(buffer);
        frame && !converter_ && frame->layout().stored == mode.size)
        return frame;

    if (!pool_)
        pool_ = board_.make_pool(mode, 1);
    const std::shared_ptr<const board::Frame> frame = pool_->take();
    // Here, for its error; GStreamer would only say that it cannot map.
    frame->bytes();
    const MiniRef<GstBuffer> copy = wrap_board_frame(frame);
    MappedFrame from(info_, buffer, GST_MAP_READ);
    MappedFrame to(wanted_, copy.get(), GST_MAP_WRITE);
    if (converter_)
        gst_video_converter_frame(converter_.get(), from.frame(), to.frame());
    else
        gst_video_frame_copy(to.frame(), from.frame());
    return frame;
}

void accept_strides(GstQuery* allocation) {
    gst_query_add_allocation_meta(allocation, GST_VIDEO_META_API_TYPE, nullptr);
}

} // namespace npu::gst
