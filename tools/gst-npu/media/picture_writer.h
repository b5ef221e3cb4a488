#pragma once

#include "media/media_pipeline.h"
#include "media/picture_reader.h"

namespace npu::cli {

enum class Encoding { Jpeg, Png };

/// The bytes of a picture file. With a `longest_side`, a larger frame is scaled down to it.
std::string encode_picture(const Frame& frame, Encoding encoding, int longest_side = 0);

/// Writes a WebM file. Later frames are scaled to the size of the first.
class VideoWriter {
public:
    VideoWriter(std::string path, const Frame& first);

    void add(const Frame& frame);
    /// Without this the file lacks its last frames and its index.
    void finish();

private:
    void check(const std::optional<std::string>& failure) const;

    std::string path_;
    MediaPipeline pipeline_;
    std::optional<uint64_t> last_pts_;
};

} // namespace npu::cli
