#include <cmath>

#include <gmock/gmock.h>

#include "media/half.h"
#include "npu/geometry.h"
#include "npu/image.h"
#include "npu/tensor.h"
#include "support/turns.h"

namespace npu {
namespace {

TEST(Turn, ComposesAndInvertsAsItsRectanglesDo) {
    constexpr Size kPicture{40, 30};
    constexpr Rect kRect{1, 2, 5, 9};
    for (const auto& [tag, first] : test::kTurns) {
        const Rect turned = first.of(kRect, kPicture);
        EXPECT_EQ(first.inverse().of(turned, first.of(kPicture)), kRect) << tag;
        for (const auto& [next_tag, next] : test::kTurns)
            EXPECT_EQ(first.then(next).of(kRect, kPicture), next.of(turned, first.of(kPicture)))
                << tag << " and " << next_tag;
    }
}

TEST(Half, EveryFloat16SurvivesARoundTrip) {
    for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
        const float value = from_float16(bits);
        if (!std::isnan(value)) {
            ASSERT_EQ(to_float16(value), bits);
        }
    }
}

TEST(Half, KnownValuesAndTies) {
    EXPECT_EQ(from_float16(0xc000), -2);
    EXPECT_EQ(from_float16(0x7bff), 65504);
    EXPECT_EQ(from_float16(1), 0x1p-24F);
    EXPECT_EQ(from_float16(to_float16(2049)), 2048);
    EXPECT_EQ(from_float16(to_float16(2051)), 2052);
    EXPECT_EQ(from_bfloat16(0x3f80), 1);
    EXPECT_EQ(from_bfloat16(to_bfloat16(257)), 256);
    EXPECT_EQ(from_bfloat16(to_bfloat16(259)), 260);
}

TEST(Tensor, ReadsQuantisedValuesAcrossPaddedRows) {
    const TensorInfo info{"t", DataType::Int8, {1, 2, 2}, {8, 4, 1}, {0.5F, 2}};
    const int8_t bytes[] = {2, 4, 99, 99, -2, 8};
    const TensorView view{&info, reinterpret_cast<const std::byte*>(bytes)};
    EXPECT_EQ(info.byte_size(), sizeof bytes);
    EXPECT_THAT((std::vector{view.at(0), view.at(1), view.at(2), view.at(3)}),
                testing::ElementsAre(0, 1, -2, 3));
}

TEST(Tensor, StoringSaturates) {
    std::byte out{};
    store_value(1000, DataType::Int8, {}, &out);
    EXPECT_EQ(static_cast<int8_t>(out), 127);
    store_value(-3, DataType::UInt8, {}, &out);
    EXPECT_EQ(static_cast<uint8_t>(out), 0);
}

TEST(Geometry, TransformsCompose) {
    const Transform both = Transform::between({0, 140, 640, 360}, {0, 0, 1920, 1080})
                               .then(Transform::between({0, 0, 1920, 1080}, {10, 0, 960, 540}));
    const Box box = both({0, 140, 640, 500});
    EXPECT_THAT((std::vector{box.x1, box.y1, box.x2, box.y2}),
                testing::ElementsAre(10, 0, 970, 540));
}

TEST(Geometry, Iou) {
    EXPECT_FLOAT_EQ(iou({0, 0, 2, 2}, {1, 0, 3, 2}), 1.F / 3);
    EXPECT_EQ(iou({0, 0, 1, 1}, {2, 2, 3, 3}), 0);
}

TEST(Image, FormatTableFollowsTheEnum) {
    for (const FormatInfo& info : pixel_formats())
        EXPECT_EQ(&info_of(info.format), &info) << info.name;
}

} // namespace
} // namespace npu
