#include "media/picture_reader.h"

#include <algorithm>

#include "base/file.h"
#include "base/video.h"
#include "cli/folders.h"
#include "cli/output.h"
#include "media/media_pipeline.h"
#include "media/picture_header.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

constexpr std::string_view kPictureExtensions[] = {".jpg",  ".jpeg", ".jfif", ".mpo",  ".heic",
                                                   ".avif", ".png",  ".bmp",  ".webp", ".tif",
                                                   ".tiff", ".ppm",  ".pgm",  ".pnm",  ".jp2"};
constexpr std::string_view kVideoExtensions[] = {".mp4", ".m4v",  ".mov",  ".mkv",  ".webm", ".avi",
                                                 ".ts",  ".mts",  ".mpg",  ".mpeg", ".flv",  ".wmv",
                                                 ".ogv", ".h264", ".h265", ".y4m"};

/// An uncompressed TIFF of 100 megapixels fits.
constexpr size_t kLargestPictureFile = 512 << 20;
/// The sound of a whole file often outlasts its video a little.
constexpr GstClockTime kLongestSoundTail = GST_SECOND / 2;

/// What videoflip must do for each of EXIF's orientations, from 2 on.
constexpr const char* kTurns[] = {"horiz", "180", "vert", "ul-lr", "90r", "ur-ll", "90l"};

template <size_t N>
bool ends_in(const std::string& path, const std::string_view (&extensions)[N]) {
    return std::count(extensions, extensions + N, extension_of(path)) > 0;
}

std::vector<std::string> media_in(const std::string& folder) {
    std::vector<std::string> files;
    for (const std::string& path : files_in(folder)) {
        if (is_media_name(path))
            files.push_back(path);
    }
    if (files.empty())
        throw Error(Error::Kind::NotFound, "The folder ", folder,
                    " holds no pictures or videos. Folders inside it are not searched.");
    return files;
}

template <typename... Parts>
[[noreturn]] void refuse(const std::string& what, const Parts&... why) {
    throw Error(Error::Kind::Settings, "Cannot decode ", what, ": ", why...);
}

int longest_side() {
    gst_init(nullptr, nullptr);
    const auto caps = gst::supported_video_caps();
    return gst_value_get_int_range_max(
        gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "width"));
}

/// A decoder would fill gigabytes before it fails, and would not say why.
PictureHeader checked_header(const std::string& path, std::string_view bytes) {
    if (bytes.size() > kLargestPictureFile)
        refuse(path, "It is larger than ", kLargestPictureFile >> 20, " MiB.");
    const PictureHeader header = read_picture_header(bytes);
    if (std::max(header.size.width, header.size.height) > longest_side())
        refuse(path, "It is ", header.size, ". Scale it to at most ", longest_side(), " a side.");
    if (header.is_cmyk)
        refuse(path, "It is in CMYK. Save it as RGB.");
    if (header.is_cut_off)
        warn(path + " is cut off, so a part of its picture may be missing.");
    return header;
}

std::string decoding_line(const std::string& path, Orientation orientation) {
    // A pipe or a camera would never end.
    if (!g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR))
        throw Error(Error::Kind::NotFound, path, " is not a file. Name a picture or a video.");

    std::string source = "filesrc name=source";
    const char* turn = "auto";
    if (is_picture_name(path)) {
        const MappedFile file(path, "picture");
        const PictureHeader header = checked_header(path, file.bytes());
        turn = header.orientation > 1 ? kTurns[header.orientation - 2] : nullptr;
        // The decoders of BMP and TIFF need the file in one buffer, which the queue keeps typefind
        // from cutting up.
        source += concat(" blocksize=", std::max<size_t>(file.bytes().size(), 1), " ! queue");
    }
    const bool turns = turn && orientation == Orientation::Upright;
    // videoconvert passes through every format that npupreprocess takes.
    return concat(source, " ! decodebin name=decoder caps=video/x-raw(ANY) ",
                  "expose-all-streams=false ! videoconvert ",
                  turns ? concat("! videoflip video-direction=", turn) : "",
                  " ! appsink name=sink sync=false max-buffers=2 enable-last-sample=false");
}

/// As the tools do that models are trained and scored with. jpegdec's default is coarser.
void use_exact_idct(GstBin* /*decodebin*/, GstElement* element) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "idct-method"))
        gst_util_set_object_arg(G_OBJECT(element), "idct-method", "islow");
}

/// Gives `frame` the pixels of `sample`.
void adopt(Frame& frame, gst::MiniRef<GstSample> sample, GstMapFlags access) {
    struct Mapped {
        gst::MiniRef<GstSample> sample;
        std::optional<gst::MappedFrame> pixels;
    };
    const GstVideoInfo info = gst::video_info_of(gst_sample_get_caps(sample.get()));
    const auto mapped = std::make_shared<Mapped>();
    mapped->sample = std::move(sample);
    mapped->pixels.emplace(info, gst_sample_get_buffer(mapped->sample.get()), access);

    frame.image = mapped->pixels->image();
    frame.image.size = {info.width, info.height};
    frame.pixel_aspect = info.par_n > 0 ? static_cast<double>(info.par_n) / info.par_d : 1;
    frame.sample = {mapped, mapped->sample.get()};
}

} // namespace

std::string Frame::name() const {
    return is_still() ? path : concat(path, " frame ", number);
}

Picture Frame::picture() const {
    return {{0, 0, image.size.width, image.size.height}, pixel_aspect, [this]() -> const Image& {
                return image;
            }};
}

Frame Frame::writable_copy() const {
    gst::MiniRef<GstBuffer> buffer(gst_buffer_copy_deep(gst_sample_get_buffer(sample.get())));
    gst::MiniRef<GstSample> own(
        gst_sample_new(buffer.get(), gst_sample_get_caps(sample.get()), nullptr, nullptr));
    buffer.reset(); // A buffer with two owners cannot be written.
    Frame copy = *this;
    adopt(copy, std::move(own), GST_MAP_READWRITE);
    return copy;
}

bool is_picture_name(const std::string& path) {
    return ends_in(path, kPictureExtensions);
}

bool is_media_name(const std::string& path) {
    return is_picture_name(path) || ends_in(path, kVideoExtensions);
}

std::vector<std::string> list_inputs(const std::vector<std::string>& inputs) {
    std::vector<std::string> files;
    for (const std::string& input : inputs) {
        if (is_folder(input)) {
            const auto inside = media_in(input);
            files.insert(files.end(), inside.begin(), inside.end());
        } else if (file_exists(input)) {
            files.push_back(input);
        } else {
            throw Error(Error::Kind::NotFound, "There is no picture, video or folder ", input,
                        ". Check the path.");
        }
    }
    return files;
}

class PictureReader::Decoder {
public:
    Decoder(std::string path, Orientation orientation)
        : path_(std::move(path)), pipeline_(decoding_line(path_, orientation)) {
        g_signal_connect(pipeline_.element("decoder"), "element-added", G_CALLBACK(use_exact_idct),
                         nullptr);
        g_object_set(pipeline_.element("source"), "location", path_.c_str(), nullptr);
        g_object_set(pipeline_.element("sink"), "caps", gst::supported_video_caps().get(), nullptr);
        pipeline_.play();
    }

    std::optional<Frame> next() {
        // Phones append a preview, a depth map or a gain map to a photo.
        if (count_ > 0 && is_picture_name(path_))
            return std::nullopt;
        auto sample = pipeline_.pull();
        if (!sample) {
            const auto failure = pipeline_.failure();
            if (failure || count_ == 0)
                refuse(count_ > 0 ? concat(path_, " after frame ", count_ - 1) : path_,
                       failure.value_or(concat("It holds no picture of up to ", longest_side(),
                                               " pixels a side.")));
            warn_if_cut_off();
            return std::nullopt;
        }
        Frame frame;
        frame.path = path_;
        frame.number = count_++;
        if (is_video(sample.get())) {
            follow_time(gst_sample_get_buffer(sample.get()));
            frame.pts_ns = position_;
        }
        adopt(frame, std::move(sample), GST_MAP_READ);
        return frame;
    }

    double progress() const {
        const auto duration = position_ > 0 ? pipeline_.duration() : std::nullopt;
        return duration ? std::min(1.0, static_cast<double>(position_) / *duration) : 0;
    }

private:
    bool is_video(GstSample* sample) const {
        return !is_picture_name(path_) &&
               (ends_in(path_, kVideoExtensions) || count_ > 1 ||
                gst::video_info_of(gst_sample_get_caps(sample)).fps_n > 0);
    }

    void follow_time(const GstBuffer* buffer) {
        if (!GST_BUFFER_PTS_IS_VALID(buffer))
            return;
        const GstClockTime step = buffer->pts - std::min(position_, buffer->pts);
        position_ = buffer->pts;
        end_ = position_ + (GST_BUFFER_DURATION_IS_VALID(buffer) ? buffer->duration : step);
    }

    /// Demuxers take the end of the file for that of the video, whatever its header promised.
    void warn_if_cut_off() const {
        const auto duration = end_ > 0 ? pipeline_.duration() : std::nullopt;
        const auto seconds = [](GstClockTime time) { return fixed(1.0 * time / GST_SECOND, 2); };
        if (duration && end_ + std::min(*duration / 10, kLongestSoundTail) < *duration)
            warn(concat("The video in ", path_, " ends after ", seconds(end_), " of its ",
                        seconds(*duration), " seconds, so the file may be cut off."));
    }

    std::string path_;
    MediaPipeline pipeline_;
    uint64_t count_ = 0;
    GstClockTime position_ = 0; ///< Where the last frame begins.
    GstClockTime end_ = 0;
};

PictureReader::PictureReader(const std::vector<std::string>& inputs, Orientation orientation)
    : files_(list_inputs(inputs)), orientation_(orientation) {}
PictureReader::PictureReader(PictureReader&&) noexcept = default;
PictureReader::~PictureReader() = default;

std::optional<Frame> PictureReader::next() {
    while (decoder_ || opened_ < files_.size()) {
        // Held here, a decoder that throws or ends is gone by the next call.
        auto decoder = decoder_ ? std::move(decoder_)
                                : std::make_unique<Decoder>(files_[opened_++], orientation_);
        if (auto frame = decoder->next()) {
            decoder_ = std::move(decoder);
            return frame;
        }
    }
    return std::nullopt;
}

double PictureReader::progress() const {
    const double done = decoder_ ? opened_ - 1 + decoder_->progress() : opened_;
    return files_.empty() ? 1 : done / files_.size();
}

Frame read_picture(const std::string& input, Orientation orientation) {
    return PictureReader({input}, orientation).next().value();
}

} // namespace npu::cli
