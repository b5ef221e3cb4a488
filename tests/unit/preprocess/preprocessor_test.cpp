#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "base/text.h"
#include "media/box_math.h"
#include "preprocess/preprocessor.h"
#include "preprocess/reference.h"
#include "support/test_image.h"
#include "support/turns.h"
#include "support/vector_targets.h"
#include "test_tensor.h"

namespace npu {
namespace {

using test::TestImage;
using test::TestTensor;

constexpr Colorimetry kBt2020{0.2627F, 0.0593F, false};
constexpr Colorimetry kColorimetries[] = {
    kBt601, kBt709, {kBt601.kr, kBt601.kb, true}, {kBt709.kr, kBt709.kb, true}, kBt2020};
constexpr DataType kTypes[] = {DataType::UInt8,    DataType::Int8,   DataType::Int16,
                               DataType::Int32,    DataType::Int64,  DataType::Float16,
                               DataType::BFloat16, DataType::Float32};

constexpr PixelSettings kRaw{};
constexpr PixelSettings kUnit{ColorOrder::Rgb, {}, {1.F / 255, 1.F / 255, 1.F / 255}};
constexpr PixelSettings kImageNet{
    ColorOrder::Bgr, {103.53F, 116.28F, 123.675F}, {1 / 57.375F, 1 / 57.12F, 1 / 58.395F}};

/// Settings, each with a quantisation that integer tensors use.
constexpr std::pair<PixelSettings, Quantization> kNormalisations[] = {
    {kRaw, {1, 0}},          {kUnit, {1.F / 255, -128}}, {kUnit, {1.F / 64, 0}},
    {kImageNet, {0.02F, 9}}, {kImageNet, {0.005F, 0}},   {kImageNet, {0.001F, 100}},
};

struct Subject {
    Kernels kernels;
    std::string name;
};

void PrintTo(const Subject& subject, std::ostream* out) {
    *out << subject.name;
}

/// Every kernel set that this processor runs, without its shortcut and with it.
std::vector<Subject> all_subjects() {
    std::vector<const Kernels*> all{&scalar_kernels()};
    for (const int64_t target : test::vector_targets()) {
        hwy::SetSupportedTargetsForTest(target);
        if (std::count(all.begin(), all.end(), &best_kernels()) == 0)
            all.push_back(&best_kernels());
    }
    hwy::SetSupportedTargetsForTest(0);

    std::vector<Subject> subjects;
    for (const Kernels* kernels : all) {
        subjects.push_back({*kernels, kernels->name});
        subjects.back().kernels.new_shortcut = nullptr;
        if (kernels->new_shortcut)
            subjects.push_back({*kernels, concat(kernels->name, "_shortcut")});
    }
    return subjects;
}

/// The distance from `value` to the next one that the tensor can hold.
float step_at(float value, const InputFormat& input) {
    if (is_integer(input.type))
        return input.quantization.scale;
    if (input.type == DataType::Float32)
        return 0;
    return std::abs(value) / (input.type == DataType::Float16 ? 1024 : 128);
}

double mean_of(const TestTensor& tensor) {
    const std::vector<float> values = tensor.pixels(whole(tensor.format().size));
    return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

/// One preprocessor serves a whole test, so that stale tables would show.
class Preprocess : public testing::TestWithParam<Subject> {
protected:
    int between(int low, int high) { return low + random_() % (high - low + 1); }

    template <typename Range>
    auto one_of(const Range& range) {
        return range[between(0, std::size(range) - 1)];
    }

    Rect part_of(Size size) {
        const int width = between(1, size.width);
        const int height = between(1, size.height);
        return {between(0, size.width - width), between(0, size.height - height), width, height};
    }

    /// Noise shows any error of position or weight, and holds colours beyond RGB's range.
    TestImage noise(PixelFormat format, Size size, Colorimetry colorimetry = {}, int padding = 0) {
        TestImage frame(format, size, colorimetry, padding);
        for (int plane = 0; plane < 3; ++plane)
            std::generate_n(frame.image().planes[plane].data, frame.bytes()[plane].size(),
                            std::ref(random_));
        return frame;
    }

    TestTensor run(const Image& image, const Placement& placement, const PixelSettings& settings,
                   TestTensor tensor) {
        preprocessor_.run(image, placement, settings, tensor.format(), tensor.data());
        return tensor;
    }

    void expect_like_reference(const Image& image, const Placement& placement,
                               const PixelSettings& settings, TestTensor expected) {
        const InputFormat input = expected.format();
        SCOPED_TRACE(concat(info_of(image.format).name, " ", placement.source, " to ",
                            placement.target, " of ", name_of(input.type), " layout ",
                            static_cast<int>(input.layout), " channels ", input.channels));
        const TestTensor actual = run(image, placement, settings, expected);
        preprocess_reference(image, placement, settings, input, expected.data());
        ASSERT_TRUE(actual.is_untouched_outside(placement.target));

        // Table look-ups round to whole levels.
        const bool may_cut_short = GetParam().kernels.new_shortcut && size_of(input.type) == 1;
        const float levels = may_cut_short ? Shortcut::kLevelsOff - 0.5F : 0.65F;
        const std::vector<float> got = actual.pixels(placement.target);
        const std::vector<float> wanted = expected.pixels(placement.target);
        for (size_t i = 0; i < got.size(); ++i) {
            const float level = settings.scale[i % input.channels];
            ASSERT_NEAR(got[i], wanted[i], levels * level + step_at(wanted[i], input)) << i;
        }
    }

private:
    std::mt19937 random_{1};
    Preprocessor preprocessor_{GetParam().kernels};
};

TEST_P(Preprocess, MatchesTheReferenceForEveryFormatAndRatio) {
    // The ratios need every number of windows, with coarse weights (the multiples of 37) and with
    // fine ones. The first rows are shorter than a window.
    for (const FormatInfo& info : pixel_formats()) {
        for (const int width : {1, 2, 15, 16, 17, 37, 74, 111, 117, 148, 200, 296, 592, 701}) {
            const TestImage frame = noise(info.format, {width, 7}, one_of(kColorimetries));
            expect_like_reference(frame.image(), {whole({width, 7}), whole({37, 3})}, kRaw,
                                  {{37, 3}, InputLayout::Planar});
        }
    }
}

TEST_P(Preprocess, MatchesTheReferenceForEveryKindOfTensor) {
    const TestImage frame = noise(PixelFormat::NV12, {101, 9});
    const Placement placement{{3, 1, 97, 7}, {1, 1, 35, 3}};
    for (const DataType type : kTypes) {
        for (const auto& [settings, quantization] : kNormalisations) {
            for (const InputLayout layout : {InputLayout::Planar, InputLayout::Packed}) {
                for (const int channels : {1, 3})
                    expect_like_reference(frame.image(), placement, settings,
                                          {{38, 5},
                                           layout,
                                           type,
                                           channels,
                                           is_integer(type) ? quantization : Quantization{},
                                           3});
            }
        }
    }
}

TEST_P(Preprocess, MatchesTheReferenceForRandomCrops) {
    constexpr InputLayout kLayouts[] = {InputLayout::Planar, InputLayout::Packed, InputLayout::NV12,
                                        InputLayout::NV21};
    for (int round = 0; round < 400; ++round) {
        const Size from{between(1, 300), between(1, 12)};
        const Size to{between(1, 90), between(1, 8)};
        const PixelFormat format = one_of(pixel_formats()).format;
        const Colorimetry colorimetry = one_of(kColorimetries);
        const TestImage frame = noise(format, from, colorimetry, between(0, 5));
        const TestTensor tensor{to, one_of(kLayouts), DataType::UInt8, 3, {}, between(0, 3)};
        for (int crop = 0; crop < 2; ++crop)
            expect_like_reference(frame.image(), {part_of(from), part_of(to)}, kRaw, tensor);
    }
}

TEST_P(Preprocess, MatchesTheReferenceInEveryTurn) {
    constexpr InputLayout kLayouts[] = {InputLayout::Planar, InputLayout::Packed,
                                        InputLayout::NV12};
    for (const FormatInfo& info : pixel_formats()) {
        const Size from{between(1, 120), between(1, 120)};
        const TestImage frame = noise(info.format, from, kBt709, between(0, 5));
        for (const InputLayout layout : kLayouts) {
            const Size to{between(1, 40), between(1, 40)};
            // The same rectangles in each turn, so that tables which ignored it would show.
            const Rect source = part_of(from);
            const Rect target = part_of(to);
            for (const auto& [tag, turn] : test::kTurns) {
                SCOPED_TRACE(tag);
                expect_like_reference(frame.image(), {source, target, turn}, kRaw,
                                      {to, layout, DataType::UInt8});
            }
        }
    }
}

TEST_P(Preprocess, RoundsTenBitsToTheNearestLevel) {
    // Little-endian words of 0, 513, 514 and 1023, in the low bits and in the high ones.
    const std::pair<PixelFormat, std::array<uint8_t, 8>> rows[] = {
        {PixelFormat::I420_10LE, {0, 0, 0x01, 0x02, 0x02, 0x02, 0xFF, 0x03}},
        {PixelFormat::P010_10LE, {0, 0, 0x40, 0x80, 0x80, 0x80, 0xC0, 0xFF}}};
    for (const auto& [format, luma] : rows) {
        const TestImage frame(format, {4, 1}, {kBt601.kr, kBt601.kb, true});
        std::copy(luma.begin(), luma.end(), frame.image().planes[0].data);
        const TestTensor grey = run(frame.image(), {whole({4, 1}), whole({4, 1})}, kRaw,
                                    {{4, 1}, InputLayout::Planar, DataType::UInt8, 1});
        EXPECT_THAT(grey.pixels(whole({4, 1})), testing::ElementsAre(0, 128, 129, 255));
    }
}

TEST_P(Preprocess, MatchesTheReferenceForRandomTensorsAtCoarseAndFineRatios) {
    for (int round = 0; round < 400; ++round) {
        const Size to{4 * between(1, 24), between(1, 4)};
        const Size from{to.width / 4 * between(1, 40) + between(0, 1), between(1, 9)};
        const PixelFormat format = one_of(pixel_formats()).format;
        const TestImage frame = noise(format, from, one_of(kColorimetries));
        const auto [settings, quantization] = one_of(kNormalisations);
        const DataType type = one_of(kTypes);
        expect_like_reference(frame.image(), {whole(from), whole(to)}, settings,
                              {to, between(0, 1) ? InputLayout::Planar : InputLayout::Packed, type,
                               between(0, 3) ? 3 : 1,
                               is_integer(type) ? quantization : Quantization{}});
    }
}

TEST_P(Preprocess, MatchesTheReferenceForBytesAtWholeRatios) {
    constexpr InputLayout kLayouts[] = {InputLayout::Planar, InputLayout::Packed,
                                        InputLayout::NV21};
    for (const FormatInfo& info : pixel_formats()) {
        for (const int halves : {1, 2, 3, 4, 6, 8}) {
            for (const InputLayout layout : kLayouts) {
                // Wide enough for several vectors, and flush with the frame's last byte.
                const Size to{4 * between(33, 50), 4};
                const Size from{to.width * halves / 2, to.height * halves / 2};
                const Rect source{between(0, 4), between(0, 2), from.width, from.height};
                const TestImage frame = noise(
                    info.format, {source.x + from.width, source.y + from.height},
                    layout == InputLayout::NV21 ? kBt601 : one_of(kColorimetries), between(0, 9));
                const Rect target{2 * between(0, 2), 0, to.width, to.height};
                expect_like_reference(frame.image(), {source, target}, kRaw,
                                      {{to.width + 4, to.height}, layout, DataType::UInt8});
            }
        }
    }
}

TEST_P(Preprocess, MatchesTheReferenceForTheAcceleratorsScales) {
    constexpr PixelSettings kBgrUnit{ColorOrder::Bgr, kUnit.mean, kUnit.scale};
    constexpr PixelSettings kCentred{ColorOrder::Rgb, {127.5F, 127.5F, 127.5F}, kUnit.scale};
    constexpr std::pair<PixelSettings, Quantization> kScales[] = {
        {kUnit, {1.F / 255, -128}}, {kBgrUnit, {1.F / 255, -128}}, {kUnit, {1.F / 128, 0}},
        {kBgrUnit, {1.F / 127, 0}}, {kUnit, {1.F / 64, 0}},        {kUnit, {1.F / 200, 0}},
        {kCentred, {1.F / 128, 0}}, {kImageNet, {2.64F / 127, 0}}, {kImageNet, {1.F / 32, 60}}};
    for (const auto& [settings, quantization] : kScales) {
        for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::YUY2, PixelFormat::BGRx}) {
            for (const InputLayout layout : {InputLayout::Planar, InputLayout::Packed}) {
                const Size to{between(66, 140), 2};
                const Size from{to.width * between(1, 3) + between(0, 1) * 14, 2 * between(1, 3)};
                const TestImage frame = noise(format, from, one_of(kColorimetries));
                expect_like_reference(frame.image(), {whole(from), whole(to)}, settings,
                                      {to, layout, DataType::Int8, 3, quantization});
            }
        }
    }
}

TEST_P(Preprocess, MatchesTheReferenceForWideCropsOfBytes) {
    for (int round = 0; round < 150; ++round) {
        const Size from{between(70, 900), between(1, 12)};
        const Size to{between(64, 130), between(1, 5)};
        const TestImage frame =
            noise(one_of(pixel_formats()).format, from, one_of(kColorimetries), between(0, 5));
        const int x = between(0, 5);
        expect_like_reference(frame.image(), {{x, 0, from.width - x, from.height}, whole(to)}, kRaw,
                              {to, between(0, 1) ? InputLayout::Planar : InputLayout::Packed,
                               DataType::UInt8, between(0, 3) ? 3 : 1});
    }
}

TEST_P(Preprocess, BytesOfTheTensorsSizeAreExact) {
    for (const FormatInfo& info : pixel_formats()) {
        for (int round = 0; round < 16 && info.model != ColorModel::Yuv; ++round) {
            // Rows without padding, on both sides, are taken as one.
            const Size size{round < 8 ? 8 * between(9, 20) : between(1, 150), between(1, 3)};
            const int padding = between(0, 1) * between(1, 8);
            const TestImage frame = noise(info.format, size, {}, padding);
            const bool is_signed = round % 2 == 1;
            const PixelSettings settings{round % 4 < 2 ? ColorOrder::Rgb : ColorOrder::Bgr};
            TestTensor expected(size, round % 8 < 4 ? InputLayout::Planar : InputLayout::Packed,
                                is_signed ? DataType::Int8 : DataType::UInt8,
                                info.model == ColorModel::Gray && between(0, 1) ? 1 : 3,
                                {1, is_signed ? -128 : 0}, padding * between(0, 1));
            const Placement placement{whole(size), whole(size)};
            const TestTensor actual = run(frame.image(), placement, settings, expected);
            preprocess_reference(frame.image(), placement, settings, expected.format(),
                                 expected.data());
            ASSERT_EQ(actual.bytes(), expected.bytes()) << info.name << ' ' << round;
        }
    }
}

TEST_P(Preprocess, WholeRatiosHaveLittleBias) {
    constexpr Size kTo{128, 24};
    for (const int times : {1, 2, 3, 4}) {
        const Size from{kTo.width * times, kTo.height * times};
        const TestImage frame = noise(PixelFormat::NV12, from);
        TestTensor exact(kTo, InputLayout::Packed);
        preprocess_reference(frame.image(), {whole(from), whole(kTo)}, kRaw, exact.format(),
                             exact.data());
        const TestTensor bytes = run(frame.image(), {whole(from), whole(kTo)}, kRaw,
                                     {kTo, InputLayout::Packed, DataType::UInt8});
        EXPECT_NEAR(mean_of(bytes), mean_of(exact), 0.5) << times;
    }
}

TEST_P(Preprocess, ClampsTheMostExtremeColoursOfYuv) {
    constexpr Size kSize{64, 1};
    for (const Colorimetry& colorimetry : kColorimetries) {
        const TestImage frame(PixelFormat::Y444, kSize, colorimetry);
        for (int plane = 0; plane < 3; ++plane) {
            for (int x = 0; x < kSize.width; ++x)
                frame.image().planes[plane].data[x] = (x >> plane) % 2 * 255;
        }
        for (const DataType type : {DataType::UInt8, DataType::Float32})
            expect_like_reference(frame.image(), {whole(kSize), whole(kSize)}, kRaw,
                                  {kSize, InputLayout::Packed, type});
    }
}

TEST_P(Preprocess, KeepsItsPrecisionAcross8K) {
    for (const auto& [from, to] : {std::pair<Size, Size>{{7680, 2}, {641, 1}},
                                   {{7680, 2}, {7679, 1}},
                                   {{2, 4320}, {1, 4319}},
                                   {{7680, 2}, {1, 1}}}) {
        const TestImage frame = noise(PixelFormat::UYVY, from);
        expect_like_reference(frame.image(), {whole(from), whole(to)}, kRaw,
                              {to, InputLayout::Packed});
    }
}

TEST_P(Preprocess, RoundsWithoutBias) {
    constexpr Size kFrom{500, 40};
    constexpr Size kTo{157, 13};
    const TestImage frame = noise(PixelFormat::NV12, kFrom);
    const Placement placement{whole(kFrom), whole(kTo)};
    TestTensor exact(kTo, InputLayout::Packed);
    preprocess_reference(frame.image(), placement, kRaw, exact.format(), exact.data());

    for (const DataType type : {DataType::UInt8, DataType::Int16, DataType::Float32})
        EXPECT_NEAR(mean_of(run(frame.image(), placement, kRaw, {kTo, InputLayout::Packed, type})),
                    mean_of(exact), 0.05);
}

TEST_P(Preprocess, ReadsFramesStoredBottomUp) {
    const TestImage frame = noise(PixelFormat::BGR, {50, 9});
    Image image = frame.image();
    Plane& plane = image.planes[0];
    plane = {plane.data + 8 * plane.stride, -plane.stride};
    expect_like_reference(image, {whole({50, 9}), whole({20, 4})}, kRaw,
                          {{20, 4}, InputLayout::Planar});
}

TEST_P(Preprocess, FollowsAChangeOfColorimetryAlone) {
    const TestImage frame = noise(PixelFormat::I420, {50, 4});
    Image image = frame.image();
    for (const Colorimetry& colorimetry : kColorimetries) {
        image.colorimetry = colorimetry;
        expect_like_reference(image, {whole({50, 4}), whole({20, 2})}, kRaw,
                              {{20, 2}, InputLayout::Planar});
    }
}

TEST_P(Preprocess, UnscaledRgbIsExact) {
    constexpr Size kSize{256, 1};
    TestImage frame(PixelFormat::BGRx, kSize);
    frame.paint([](int x, int) { return test::Rgb{float(x), float(255 - x), float(x ^ 85)}; });
    const Placement placement{whole(kSize), whole(kSize)};

    for (const DataType type : kTypes) {
        for (const auto& [settings, quantization] : kNormalisations) {
            TestTensor expected(kSize, InputLayout::Packed, type, 3,
                                is_integer(type) ? quantization : Quantization{});
            const TestTensor actual = run(frame.image(), placement, settings, expected);
            preprocess_reference(frame.image(), placement, settings, expected.format(),
                                 expected.data());
            EXPECT_EQ(actual.bytes(), expected.bytes()) << name_of(type);
        }
    }
}

TEST_P(Preprocess, UnscaledNv12PassesIntoAnNv12TensorUnchanged) {
    constexpr Size kSize{64, 6};
    const TestImage frame = noise(PixelFormat::NV12, kSize);
    const TestTensor tensor = run(frame.image(), {whole(kSize), whole(kSize)}, kImageNet,
                                  {kSize, InputLayout::NV12, DataType::UInt8});
    std::vector<std::byte> expected;
    for (const auto& plane : frame.bytes()) {
        for (const uint8_t sample : plane)
            expected.push_back(std::byte{sample});
    }
    EXPECT_EQ(tensor.bytes(), expected);
}

TEST_P(Preprocess, OnePictureGivesOneTensorWhateverItsColorimetry) {
    constexpr Size kFrom{120, 24};
    constexpr Size kTo{38, 7};
    const auto tensor_of = [&](PixelFormat format, Colorimetry colorimetry, int channels) {
        TestImage frame(format, kFrom, colorimetry);
        frame.paint([](int x, int y) { return test::Rgb{250.F - 2 * x, 2.F * x, 200.F - 5 * y}; });
        return run(frame.image(), {whole(kFrom), whole(kTo)}, kRaw,
                   {kTo, InputLayout::Planar, DataType::Float32, channels})
            .pixels(whole(kTo));
    };
    // 8-bit YUV itself loses up to 1.7 levels of blue. A wrong matrix would cost 20.
    for (const int channels : {1, 3}) {
        const std::vector<float> original = tensor_of(PixelFormat::RGB, {}, channels);
        for (const Colorimetry& colorimetry : kColorimetries)
            EXPECT_THAT(tensor_of(PixelFormat::NV12, colorimetry, channels),
                        testing::Pointwise(testing::FloatNear(2.2F), original));
    }
}

TEST_P(Preprocess, AnEmptyPlacementWritesNothing) {
    const TestImage frame = noise(PixelFormat::RGB, {4, 4});
    const Rect all = whole({4, 4});
    for (const Placement& placement : {Placement{{}, all}, Placement{all, {}}})
        EXPECT_TRUE(run(frame.image(), placement, kRaw, {{4, 4}, InputLayout::Planar})
                        .is_untouched_outside({}));
}

TEST_P(Preprocess, CarriesOnAfterAMove) {
    const TestImage frame = noise(PixelFormat::NV12, {100, 6});
    const Placement placement{whole({100, 6}), whole({40, 2})};
    TestTensor before({40, 2}, InputLayout::Planar);
    TestTensor after = before;

    auto original = std::make_unique<Preprocessor>(GetParam().kernels);
    original->run(frame.image(), placement, kRaw, before.format(), before.data());
    Preprocessor moved = std::move(*original);
    original.reset();
    moved.run(frame.image(), placement, kRaw, after.format(), after.data());
    EXPECT_EQ(after.bytes(), before.bytes());
}

INSTANTIATE_TEST_SUITE_P(Kernels, Preprocess, testing::ValuesIn(all_subjects()),
                         [](const auto& info) { return info.param.name; });

} // namespace
} // namespace npu
