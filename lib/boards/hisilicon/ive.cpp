#include "boards/hisilicon/ive.h"

#include <algorithm>
#include <cerrno>
#include <thread>

#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/sdk.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 2s;
constexpr uint8_t kStillRunning = 0x41;

struct Engine {
    SharedLibrary ive = nnie::open_library("libive.so");

    Status (*convert)(int32_t* task, const abi::IveImage* from, const abi::IveImage* to,
                      const uint32_t* mode, abi::Bool interrupts) = ive.bind("HI_MPI_IVE_CSC");
    Status (*query)(int32_t task, abi::Bool* is_done,
                    abi::Bool waits) = ive.bind("HI_MPI_IVE_Query");
};

void convert(const abi::IveImage& from, const abi::IveImage& to, uint32_t mode) {
    constexpr char kAction[] = "convert a frame's colours";
    const Engine& engine = opened<Engine>();
    int32_t task = 0;
    check_driver(engine.convert(&task, &from, &to, &mode, 1), "ive", kAction);
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (std::chrono::steady_clock::now() < deadline) {
        abi::Bool is_done = 0;
        const Status status = engine.query(task, &is_done, 1);
        if (status == 0 && is_done)
            return;
        if (static_cast<uint8_t>(status) != kStillRunning && !(status == -1 && errno == EINTR))
            check_driver(status, "ive", kAction);
        std::this_thread::sleep_for(100us);
    }
    throw Error(Error::Kind::Runtime, "The board's IVE does not finish. Restart the board.");
}

abi::IveImage image_of_frame(const FrameLayout& frame) {
    return {frame.addresses, {}, frame.strides, frame.stored, abi::IveImage::kSemiPlanar420};
}

} // namespace

Scratch::Scratch(uint32_t size) : size_(size) {
    check_driver(media().allocate(&physical_, &mapped_, "gst-npu", nullptr, size), "mmz_userdev",
                 "reserve memory for scaling", kMemoryAdvice);
}

Scratch::~Scratch() {
    media().free(physical_, mapped_);
}

void Scratch::flush() const {
    media().flush_allocated(physical_, mapped_, size_);
}

// The SDK's headers do not say in which order the planes come, so a red picture has to.
Ive::Ive() {
    constexpr uint32_t kPlane = kLeast.width * kLeast.height;
    constexpr uint8_t kLuma = 76;
    constexpr uint8_t kChroma[] = {255, 85};
    const Scratch memory(5 * kPlane);
    uint8_t* bytes = memory.bytes();
    std::fill_n(bytes, kPlane, kLuma);
    for (uint32_t index = 0; index < kPlane / 2; ++index)
        bytes[kPlane + index] = kChroma[index % 2];
    memory.flush();

    const uint64_t red = memory.physical() + uint64_t{2} * kPlane;
    to_rgb(layout_at(memory.physical(), {PixelFormat::NV21, kLeast, 0, 1, kBt601}),
           {{red, red + kPlane, red + uint64_t{2} * kPlane}, kLeast.width});
    memory.flush();
    puts_blue_first_ = bytes[size_t{2} * kPlane] < bytes[size_t{4} * kPlane];
}

abi::IveImage Ive::image_of(const RgbPlanes& planes, const Size& size) const {
    abi::IveImage image{planes.addresses,
                        {},
                        {planes.stride, planes.stride, planes.stride},
                        size,
                        abi::IveImage::kThreePlanes};
    if (puts_blue_first_)
        std::swap(image.addresses[0], image.addresses[2]);
    return image;
}

void Ive::to_rgb(const FrameLayout& from, const RgbPlanes& to) const {
    using abi::Conversion;
    const auto mode =
        from.colorimetry.full_range ? Conversion::FromFull601 : Conversion::FromLimited601;
    convert(image_of_frame(from), image_of(to, from.stored),
            static_cast<uint32_t>(mode) + (from.colorimetry.kr == kBt601.kr ? 0 : 1));
}

void Ive::to_yuv(const RgbPlanes& from, const FrameLayout& to) const {
    using abi::Conversion;
    const auto mode = to.colorimetry.full_range ? Conversion::ToFull601 : Conversion::ToLimited601;
    convert(image_of(from, to.stored), image_of_frame(to), static_cast<uint32_t>(mode));
}

} // namespace npu::board::hisilicon
