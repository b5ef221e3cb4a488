#include "elements/board/upload.h"

#include <algorithm>
#include <cmath>

#include "base/board_memory.h"
#include "elements/board/video_mode.h"

namespace npu::gst {

namespace {

/// GStreamer's converter leaves the range alone unless the matrix changes too.
void expand_range(const Image& image) {
    const auto& components = info_of(image.format).components;
    for (const Component& component : components) {
        const bool is_luma = &component == components.data();
        std::array<uint8_t, 256> full;
        for (int level = 0; level < 256; ++level) {
            const double wide =
                is_luma ? (level - 16) * 255.0 / 219 : 128 + (level - 128) * 255.0 / 224;
            full[level] = std::clamp<long>(std::lround(wide), 0, 255);
        }
        for (int y = 0; y < image.size.height; y += 1 << component.shift_y) {
            uint8_t* sample = image.sample(component, 0, y);
            for (int left = image.size.width >> component.shift_x; left > 0;
                 --left, sample += component.step)
                *sample = full[*sample];
        }
    }
}

} // namespace

Upload::Upload(board::Board& board, const GstVideoInfo& info, Colors colors)
    : board_(board), info_(info), wanted_(info) {
    board::VideoMode mode = mode_of(info);
    if (const PixelFormat format = board.format_for(mode.format); format != mode.format) {
        mode.format = format;
        mode.colorimetry = GST_VIDEO_INFO_IS_YUV(&info) ? mode.colorimetry : kBt709;
        wanted_ = info_for(mode);
    }
    if (colors == Colors::FullBt601 && GST_VIDEO_INFO_IS_YUV(&wanted_)) {
        wanted_.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
        wanted_.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
    }

    const bool keeps_matrix = GST_VIDEO_INFO_IS_YUV(&info_) == GST_VIDEO_INFO_IS_YUV(&wanted_) &&
                              colorimetry_of(wanted_).kr == colorimetry_of(info_).kr;
    expands_range_ = keeps_matrix && !(colorimetry_of(wanted_) == colorimetry_of(info_));
    GstVideoInfo converted = wanted_;
    if (keeps_matrix)
        converted.colorimetry = info_.colorimetry;
    converted.fps_n = info_.fps_n;
    converted.fps_d = info_.fps_d;
    converted.interlace_mode = info_.interlace_mode;
    if (!keeps_matrix || wanted_.finfo != info_.finfo)
        converter_.reset(gst_video_converter_new(&info_, &converted, nullptr));
}

std::shared_ptr<const board::Frame> Upload::frame_for(GstBuffer* buffer) {
    const board::VideoMode mode = mode_of(wanted_);
    if (auto frame = board_frame_of(buffer);
        frame && !converter_ && !expands_range_ && frame->layout().stored == mode.size)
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
    if (expands_range_)
        expand_range(to.image());
    return frame;
}

void accept_strides(GstQuery* allocation) {
    gst_query_add_allocation_meta(allocation, GST_VIDEO_META_API_TYPE, nullptr);
}

} // namespace npu::gst
