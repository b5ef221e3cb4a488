#include <gmock/gmock.h>

#include "media/box_math.h"
#include "preprocess/reference.h"
#include "support/test_image.h"
#include "test_tensor.h"

// The expected values are worked out from the definitions, and from the standards' colour bars.

namespace npu {
namespace {

using test::TestImage;
using test::TestTensor;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

auto is_near(const std::vector<float>& values, float tolerance = 0.01F) {
    return Pointwise(FloatNear(tolerance), values);
}

/// `samples` go row by row, at the component's own resolution.
void set(const TestImage& frame, int index, const std::vector<int>& samples) {
    const Image& image = frame.image();
    const Component& component = info_of(image.format).components[index];
    auto sample = samples.begin();
    for (int y = 0; y < image.size.height; y += 1 << component.shift_y) {
        for (int x = 0; x < image.size.width; x += 1 << component.shift_x)
            *image.sample(component, x, y) = *sample++;
    }
}

TestImage one_pixel(PixelFormat format, std::array<int, 3> stored, Colorimetry colorimetry = {}) {
    TestImage frame(format, {1, 1}, colorimetry);
    for (int index = 0; index < 3; ++index)
        set(frame, index, {stored[index]});
    return frame;
}

std::vector<float> convert(const TestImage& frame, TestTensor tensor,
                           const PixelSettings& settings = {}) {
    const Rect target = whole(tensor.format().size);
    preprocess_reference(frame.image(), {whole(frame.image().size), target}, settings,
                         tensor.format(), tensor.data());
    return tensor.pixels(target);
}

std::vector<float> resize(Size from, const std::vector<int>& levels, Size to) {
    const TestImage frame(PixelFormat::GRAY8, from);
    set(frame, 0, levels);
    return convert(frame, {to, InputLayout::Planar, DataType::Float32, 1});
}

std::vector<float> rgb_of(std::array<int, 3> yuv, Colorimetry colorimetry) {
    return convert(one_pixel(PixelFormat::NV12, yuv, colorimetry), {{1, 1}, InputLayout::Planar});
}

TEST(Reference, EnlargesAboutPixelCentres) {
    EXPECT_THAT(resize({2, 1}, {0, 100}, {4, 1}), is_near({0, 25, 75, 100}));
    EXPECT_THAT(resize({1, 2}, {0, 100}, {1, 4}), is_near({0, 25, 75, 100}));
}

TEST(Reference, ReducesWithoutAntiAliasing) {
    EXPECT_THAT(resize({6, 1}, {255, 10, 255, 255, 20, 255}, {2, 1}), is_near({10, 20}));
    EXPECT_THAT(resize({3, 1}, {0, 100, 20}, {2, 1}), is_near({25, 40}));
    EXPECT_THAT(resize({2, 2}, {0, 10, 20, 100}, {1, 1}), is_near({32.5}));
}

TEST(Reference, ACropRepeatsItsOwnEdge) {
    const TestImage frame(PixelFormat::GRAY8, {4, 1});
    set(frame, 0, {255, 0, 100, 255});
    TestTensor tensor({6, 2}, InputLayout::Planar, DataType::Float32, 1);
    const Rect target{1, 1, 4, 1};
    preprocess_reference(frame.image(), {{1, 0, 2, 1}, target}, {}, tensor.format(), tensor.data());
    EXPECT_THAT(tensor.pixels(target), is_near({0, 25, 75, 100}));
    EXPECT_TRUE(tensor.is_untouched_outside(target));
}

TEST(Reference, DecodesColourBars) {
    EXPECT_THAT(rgb_of({16, 128, 128}, kBt601), is_near({0, 0, 0}));
    EXPECT_THAT(rgb_of({235, 128, 128}, kBt709), is_near({255, 255, 255}));
    // The 75% bars yellow and magenta, which the standards round to whole levels.
    EXPECT_THAT(rgb_of({162, 44, 142}, kBt601), is_near({191.25, 191.25, 0}, 1.2));
    EXPECT_THAT(rgb_of({84, 184, 198}, kBt601), is_near({191.25, 0, 191.25}, 1.2));
    EXPECT_THAT(rgb_of({168, 44, 136}, kBt709), is_near({191.25, 191.25, 0}, 1.2));
    EXPECT_THAT(rgb_of({63, 193, 204}, kBt709), is_near({191.25, 0, 191.25}, 1.2));
    // JPEG: R = Y + 1.402 V, G = Y - 0.344136 U - 0.714136 V, B = Y + 1.772 U.
    EXPECT_THAT(rgb_of({100, 138, 108}, {0.299F, 0.114F, true}), is_near({71.96, 110.84, 117.72}));
}

TEST(Reference, ClampsToLevelsBeforeNormalising) {
    EXPECT_THAT(rgb_of({255, 128, 128}, kBt601), is_near({255, 255, 255}));
    EXPECT_THAT(rgb_of({0, 128, 128}, kBt601), is_near({0, 0, 0}));
}

TEST(Reference, ChromaLiesBetweenThePixelsThatShareIt) {
    const TestImage frame(PixelFormat::YUY2, {4, 1}, {0.299F, 0.114F, true});
    set(frame, 0, {100, 100, 100, 100});
    set(frame, 1, {128, 168});
    set(frame, 2, {128, 128});
    const std::vector<float> rgb = convert(frame, {{4, 1}, InputLayout::Packed});
    EXPECT_THAT((std::vector{rgb[2], rgb[5], rgb[8], rgb[11]}),
                is_near({100, 117.72, 153.16, 170.88}));
}

TEST(Reference, NormalisesInTheModelsChannelOrder) {
    const PixelSettings settings{ColorOrder::Bgr, {10, 20, 30}, {1, 0.5, 0.25}};
    const TestImage frame = one_pixel(PixelFormat::xRGB, {50, 100, 200});
    EXPECT_THAT(convert(frame, {{1, 1}, InputLayout::Planar}, settings), ElementsAre(190, 40, 5));

    TestTensor bytes({1, 1}, InputLayout::Packed, DataType::Int8, 3, {0.5, -20});
    preprocess_reference(frame.image(), {whole({1, 1}), whole({1, 1})}, settings, bytes.format(),
                         bytes.data());
    EXPECT_THAT(bytes.bytes(), ElementsAre(std::byte{127}, std::byte{60}, std::byte{256 - 10}));
}

TEST(Reference, GreyIsBt601Luma) {
    EXPECT_THAT(convert(one_pixel(PixelFormat::BGR, {200, 100, 50}),
                        {{1, 1}, InputLayout::Packed, DataType::Float32, 1}),
                is_near({124.2}));
}

TEST(Reference, YuvTensorsAreRawLimitedBt601) {
    const PixelSettings ignored{ColorOrder::Bgr, {10, 20, 30}, {2, 2, 2}};
    const TestImage red = one_pixel(PixelFormat::RGB, {255, 0, 0});
    EXPECT_THAT(convert(red, {{1, 1}, InputLayout::NV12, DataType::UInt8}, ignored),
                ElementsAre(81, 90, 240));
    EXPECT_THAT(convert(red, {{1, 1}, InputLayout::NV21, DataType::UInt8}, ignored),
                ElementsAre(81, 240, 90));
}

} // namespace
} // namespace npu
