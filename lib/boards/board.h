#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/frame.h"
#include "media/input.h"

// What a board's folder implements: its camera, scaler, encoder and display. Each serves one thread
// at a time, and frames may outlive what made them.

namespace npu::board {

struct VideoMode {
    PixelFormat format = PixelFormat::NV21;
    Size size;
    int frames = 0; ///< In so many `seconds`; 0 if the rate is unknown.
    int seconds = 1;
    Colorimetry colorimetry{};
};

struct CameraSettings {
    /// Of a channel that another program runs. If both are negative, the board may start its
    /// sensor.
    int group = -1;
    int channel = -1;
    std::string sensor_file;
    std::string sensor; ///< Describes one that the board does not know.
    int buffers = 6;
    std::chrono::milliseconds timeout{2000};
    std::function<void(const std::string&)> warn = [](const std::string&) {};
};

class Camera {
public:
    virtual ~Camera() = default;

    /// The largest and fastest mode. Nothing for another program's channel, which has the mode of
    /// its frames.
    virtual std::optional<VideoMode> sensor_mode() const { return std::nullopt; }
    virtual void set_mode(const VideoMode& /*mode*/) {}
    /// Waits for a frame. Null if `cancelled` says so first, which it is asked ten times a second.
    virtual std::shared_ptr<Frame> take(const std::function<bool()>& cancelled) = 0;
};

/// Blocks for frames that come from the CPU's memory.
class FramePool {
public:
    virtual ~FramePool() = default;

    /// Throws if all are in use.
    virtual std::shared_ptr<Frame> take() = 0;
};

/// One slot of a request's input.
struct TensorMemory {
    std::byte* bytes;
    uint64_t physical;
};

/// Crops, scales, pads, converts and normalises a frame into a model's input.
class Scaler {
public:
    virtual ~Scaler() = default;

    /// Why it cannot make such inputs of such frames, or nothing.
    virtual std::string obstacle(const FrameLayout& frame, const InputFormat& input,
                                 const PixelSettings& pixels, const TensorMemory& tensor) const = 0;
    /// False for a piece that is too small or too large for it.
    virtual bool reaches(const Placement& placement) const = 0;
    /// Writes the whole tensor, past the CPU's cache. After an error it writes no more.
    virtual void run(const Frame& frame, const Placement& placement, const PixelSettings& pixels,
                     const InputFormat& input, const TensorMemory& tensor) = 0;
};

enum class Codec { H264, H265, Jpeg };

/// The codes of ITU-T H.273, by which a stream tells players its colours.
struct ColorCodes {
    uint8_t primaries = 2;
    uint8_t transfer = 2;
    uint8_t matrix = 2;
};

struct EncoderSettings {
    Codec codec = Codec::H264;
    VideoMode mode;
    ColorCodes colors;
    int kilobits = 0; ///< A second.
    int key_interval = 0;
    int quality = 0;        ///< Of a JPEG.
    Size pixel_shape{1, 1}; ///< In lowest terms.
};

struct EncodedFrame {
    std::vector<uint8_t> bytes;
    bool is_key = false;
};

class Encoder {
public:
    virtual ~Encoder() = default;

    virtual EncodedFrame encode(const Frame& frame, bool as_key) = 0;
};

class Display {
public:
    virtual ~Display() = default;

    /// Otherwise it needs full-range BT.601.
    virtual bool takes_any_colors() const { return false; }
    /// Fits the frame to the panel. It is no longer needed afterwards.
    virtual void show(const Frame& frame, double pixel_aspect) = 0;
};

class Board {
public:
    virtual ~Board() = default;

    virtual const char* name() const = 0;

    /// What its encoders and display take in place of a format.
    virtual PixelFormat format_for(PixelFormat given) const { return given; }

    virtual std::unique_ptr<Camera> open_camera(const CameraSettings& settings) = 0;
    virtual std::unique_ptr<Scaler> make_scaler() = 0;
    virtual std::unique_ptr<FramePool> make_pool(const VideoMode& mode, int count) = 0;
    virtual std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings) = 0;
    virtual std::unique_ptr<Display> open_display() = 0;

    /// A cached mapping that shows what is in memory now. Null if there is no access.
    virtual uint8_t* map(uint64_t physical, uint32_t size) = 0;
    virtual void unmap(void* mapped, uint32_t size) = 0;
    virtual void invalidate(uint64_t physical, void* mapped, uint32_t size) = 0;
    virtual void flush(uint64_t physical, void* mapped, uint32_t size) = 0;
};

/// The board whose vendor's libraries are here. Throws if there is none.
Board& find_board();

} // namespace npu::board

/// The one symbol that a board's module exports. Throws if the vendor's libraries are missing.
extern "C" __attribute__((visibility("default"))) npu::board::Board* npu_board();
