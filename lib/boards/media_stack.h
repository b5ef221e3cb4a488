#pragma once

#include <chrono>
#include <cstring>

#include "base/shared_library.h"
#include "npu/image.h"

namespace npu::camera {

/// A vendor's VIDEO_FRAME_INFO_S, with room for a later SDK to add to it.
struct alignas(8) FrameRecord {
    std::byte bytes[512]{};

    template <typename Frame>
    Frame as() const {
        Frame frame;
        std::memcpy(&frame, bytes, sizeof frame);
        return frame;
    }
};

/// Stored pixels that are not part of the picture.
struct Margins {
    int16_t top;
    int16_t bottom;
    int16_t left;
    int16_t right;
};

/// What a record says, in the same terms for every vendor.
struct FrameLayout {
    PixelFormat format;
    Colorimetry colorimetry;
    Size stored;
    Margins margins;
    std::array<uint64_t, 3> addresses; ///< Physical.
    std::array<uint32_t, 3> strides;
    std::chrono::microseconds taken_at; ///< On the media system's clock.
};

/// The vendors' frames have these fields in common, at different places.
template <typename Frame>
FrameLayout layout_of(const Frame& frame, PixelFormat format, const Colorimetry& colorimetry) {
    return {format,
            colorimetry,
            {static_cast<int>(frame.width), static_cast<int>(frame.height)},
            frame.margins,
            frame.addresses,
            frame.strides,
            std::chrono::microseconds(frame.microseconds)};
}

/// A vendor's camera functions, which both vendors declare alike. None of them starts or stops the
/// media system: that belongs to the program that runs the sensor.
struct MediaStack {
    using Status = int32_t;

    Status (*get_frame)(int32_t group, int32_t channel, FrameRecord*, int32_t milliseconds);
    Status (*release_frame)(int32_t group, int32_t channel, const FrameRecord*);
    void* (*map_cached)(uint64_t physical, uint32_t size);
    Status (*invalidate)(uint64_t physical, void* mapped, uint32_t size);
    Status (*unmap)(void* mapped, uint32_t size);
    Status (*now)(uint64_t* microseconds);

    /// Throws if the CPU cannot read such a frame.
    FrameLayout (*describe)(const FrameRecord&);

    const char* device;
    const char* status_file;
};

/// Each throws if the vendor's libraries are missing.
MediaStack open_sophgo();
MediaStack open_hisilicon();

template <typename Function>
void find(const SharedLibrary& library, const char* name, Function*& function) {
    function = library.function<Function>(name);
}

} // namespace npu::camera
