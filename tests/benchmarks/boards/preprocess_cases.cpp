#include <cstring>
#include <numeric>

#include "base/text.h"
#include "benchmarks/boards/cases.h"
#include "benchmarks/boards/chains.h"
#include "npu/error.h"
#include "preprocess/placement.h"
#include "preprocess/preprocessor.h"
#include "support/test_image.h"

namespace npu::bench {

namespace {

struct Tensor {
    const char* name;
    InputLayout layout;
    DataType type;
    Quantization quantization; ///< Of values in 0..1.
};

constexpr Tensor kNhwc{"int8 NHWC", InputLayout::Packed, DataType::Int8, {1.F / 255, -128}};
constexpr Tensor kNchw{"int8 NCHW", InputLayout::Planar, DataType::Int8, {1.F / 255, -128}};
constexpr Tensor kBytes{"uint8 NHWC", InputLayout::Packed, DataType::UInt8, {1.F / 255, 0}};
constexpr Tensor kNv21{"NV21", InputLayout::NV21, DataType::UInt8, {}};
// As the vendors' quantisers scale an input.
constexpr Tensor kDpu{"int8 NHWC in 0..64", InputLayout::Packed, DataType::Int8, {1.F / 64, 0}};
constexpr Tensor kTpu{"int8 NCHW in 0..127", InputLayout::Planar, DataType::Int8, {1.F / 127, 0}};

struct Case {
    PixelFormat format;
    Size from;
    int side;
    std::vector<Tensor> tensors;
};

/// Slanted waves of mild colour, on which any two bilinear scalers nearly agree. No kernel's count
/// depends on the picture.
test::TestImage waves(PixelFormat format, Size size) {
    test::TestImage frame(format, size, kBt601);
    std::vector<uint8_t> wave(frame.image().planes[0].stride + size.height + 128);
    for (size_t at = 0; at < wave.size(); ++at)
        wave[at] = 96 + std::abs(static_cast<int>(at / 8 % 128) - 64);
    for (int index = 0; index < info_of(format).plane_count; ++index) {
        const Plane& plane = frame.image().planes[index];
        for (size_t y = 0; y < frame.bytes()[index].size() / plane.stride; ++y)
            std::memcpy(plane.data + y * plane.stride, &wave[y + 64 * index], plane.stride);
    }
    return frame;
}

InputFormat format_of(const Tensor& tensor, int side) {
    const bool is_packed = tensor.layout == InputLayout::Packed;
    const size_t row = is_packed ? 3 * side : side;
    return {{side, side},
            3,
            tensor.layout,
            tensor.type,
            tensor.quantization,
            row,
            is_packed ? 1 : row * side};
}

/// libyuv has less chroma, so it may be a little off.
void require_alike(const uint8_t* ours, const uint8_t* theirs, size_t count) {
    const auto distance = [](int8_t a, int8_t b) { return std::abs(a - b); };
    const double levels =
        std::inner_product(ours, ours + count, theirs, 0.0, std::plus(), distance) / count;
    if (levels > 3)
        throw Error(Error::Kind::Runtime, "A baseline is ", levels, " levels off");
}

void count_baselines(const std::string& title, const Image& frame, const Rect& target,
                     const std::vector<uint8_t>& ours) {
    const size_t start = target.y * target.width * 3;
    const size_t bytes = target.height * target.width * 3;
    const auto count_chain = [&](const char* name, const Chain& chain) {
        std::vector<uint8_t> theirs(ours.size());
        count(title, name, [&] { chain(&theirs[start]); });
        require_alike(&ours[start], &theirs[start], bytes);
    };
    if (frame.format == PixelFormat::RGB)
        return count_chain("memcpy",
                           [&](uint8_t* to) { std::memcpy(to, frame.planes[0].data, bytes); });
    count_chain("libyuv", libyuv_chain(frame, target.size()));
#ifdef NPU_BENCH_OPENCV
    if (frame.format == PixelFormat::NV12)
        count_chain("OpenCV", opencv_chain(frame, target.size()));
#endif
}

/// The baselines make the first tensor, unless that is NV21.
void count_case(const Case& one) {
    for (const Tensor& tensor : one.tensors) {
        const std::string title = concat("Preprocess ", one.from, " ", info_of(one.format).name,
                                         " to ", one.side, ", ", tensor.name);
        if (!is_wanted(title))
            continue;
        const bool stays_yuv = tensor.layout == InputLayout::NV21;
        const test::TestImage frame = waves(one.format, one.from);
        const InputFormat input = format_of(tensor, one.side);
        PixelSettings settings;
        settings.scale.fill(1.F / 255);
        const Placement placement =
            place({0, 0, one.from.width, one.from.height}, 1, input.size, settings.resize);

        std::vector<uint8_t> ours(3 * one.side * one.side);
        Preprocessor preprocessor;
        count(title, "gst-npu", [&] {
            preprocessor.run(frame.image(), placement, settings, input,
                             reinterpret_cast<std::byte*>(ours.data()));
        });
        if (wants_baselines() && &tensor == &one.tensors.front() && !stays_yuv)
            count_baselines(title, frame.image(), placement.target, ours);
    }
}

} // namespace

void count_preprocessing() {
    const Case cases[] = {
        {PixelFormat::NV12, {1920, 1080}, 640, {kNhwc, kNchw, kDpu, kTpu}},
        {PixelFormat::NV12, {1280, 720}, 640, {kNhwc, kNchw, kDpu, kTpu}},
        {PixelFormat::RGB, {640, 360}, 640, {kBytes, kNhwc, kNchw}},
        {PixelFormat::NV12, {1920, 1080}, 608, {kNhwc}},
        {PixelFormat::NV12, {2560, 1440}, 640, {kNhwc}},
        {PixelFormat::NV12, {1280, 720}, 416, {kNhwc}},
        {PixelFormat::YUY2, {1920, 1080}, 640, {kNhwc}},
        {PixelFormat::YUY2, {1280, 720}, 640, {kNhwc}},
        {PixelFormat::YUY2, {1280, 720}, 416, {kNhwc}},
        {PixelFormat::I420, {1920, 1080}, 640, {kNhwc}},
        {PixelFormat::NV12, {640, 360}, 640, {kNhwc}},
        {PixelFormat::NV21, {640, 360}, 640, {kNv21}},
    };
    for (const Case& one : cases)
        count_case(one);
}

} // namespace npu::bench
