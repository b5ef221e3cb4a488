#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "infer/job.h"

using GstSample = struct _GstSample;

namespace npu::cli {

/// One decoded picture, in the decoder's own format, as npupreprocess would get it. Copies share
/// the pixels, which outlive the reader.
struct Frame {
    std::string path;
    uint64_t number = 0;            ///< Within its file.
    std::optional<uint64_t> pts_ns; ///< None for a still picture.
    Image image;
    double pixel_aspect = 1;
    std::shared_ptr<GstSample> sample; ///< Keeps `image` mapped.

    bool is_still() const { return !pts_ns; }
    /// The path, and for a video the frame's number.
    std::string name() const;
    /// For Runner::run(). It borrows this frame.
    Picture picture() const;
    /// A copy with pixels of its own, which may be drawn on.
    Frame writable_copy() const;
};

/// Whether the name ends as a still picture's does.
bool is_picture_name(const std::string& path);
/// The same, or as a video's does.
bool is_media_name(const std::string& path);

/// The files that `inputs` name. A folder stands for its pictures and videos, sorted by name.
/// Throws if an input is missing, or a folder holds none.
std::vector<std::string> list_inputs(const std::vector<std::string>& inputs);

/// Cameras store frames as the sensor lay, and note how to turn them.
enum class Orientation { Upright, AsStored };

/// Decodes pictures, folders and videos with GStreamer, one frame at a time.
class PictureReader {
public:
    explicit PictureReader(const std::vector<std::string>& inputs,
                           Orientation orientation = Orientation::Upright);
    PictureReader(PictureReader&&) noexcept;
    ~PictureReader();

    const std::vector<std::string>& files() const { return files_; }

    /// Nothing after the last frame. If a file cannot be decoded it throws, and the next call goes
    /// on with the next file.
    std::optional<Frame> next();

    /// From 0 to 1, with every file counting alike.
    double progress() const;

private:
    class Decoder;

    std::vector<std::string> files_;
    Orientation orientation_;
    size_t opened_ = 0;
    std::unique_ptr<Decoder> decoder_;
};

/// The first frame of a picture, video or folder.
Frame read_picture(const std::string& input, Orientation orientation = Orientation::Upright);

} // namespace npu::cli
