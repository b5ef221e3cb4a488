#include <gmock/gmock.h>

#include "preprocess/preprocessor.h"
#include "test_tensor.h"

namespace npu {
namespace {

using test::TestTensor;

// Wide enough for a row to need several copies of the pattern.
constexpr Size kSize{801, 7};
constexpr Rect kWhole{0, 0, kSize.width, kSize.height};
constexpr PixelSettings kSettings{ColorOrder::Bgr, {14, 34, 54}, {1, 0.5, 0.25}};

bool contains(const Rect& rect, int x, int y) {
    return !intersect(rect, {x, y, 1, 1}).empty();
}

void expect_padding(TestTensor tensor, const Rect& target, const std::vector<float>& padding) {
    const std::vector<float> untouched = tensor.pixel(0, 0);
    fill_padding(target, kSettings, tensor.format(), tensor.data());
    for (int y = 0; y < kSize.height; ++y) {
        for (int x = 0; x < kSize.width; ++x)
            ASSERT_EQ(tensor.pixel(x, y), contains(target, x, y) ? untouched : padding)
                << x << "," << y << " as " << name_of(tensor.format().type);
    }
    EXPECT_TRUE(tensor.is_untouched_outside(kWhole));
}

TEST(Padding, SurroundsTheTargetWithNormalisedGrey) {
    for (const InputLayout layout : {InputLayout::Planar, InputLayout::Packed}) {
        const Rect target{3, 1, 10, 4};
        for (const DataType type : {DataType::Float16, DataType::Float32, DataType::Int64})
            expect_padding({kSize, layout, type, 3, {}, 5}, target, {100, 40, 15});
        expect_padding({kSize, layout, DataType::Int8, 3, {0.5, -128}}, target, {100, 40, 15});
        expect_padding({kSize, layout, DataType::UInt8, 1, {}, 5}, target, {100});
    }
}

TEST(Padding, AFullTargetHasNone) {
    expect_padding({kSize, InputLayout::Planar}, kWhole, {});
}

TEST(Padding, YuvTensorsGetLimitedRangeGrey) {
    TestTensor tensor({5, 5}, InputLayout::NV21, DataType::UInt8, 3, {}, 2);
    PixelSettings white = kSettings;
    white.pad_value = 255;
    fill_padding({1, 1, 2, 1}, white, tensor.format(), tensor.data());

    const auto marker = std::to_integer<int>(TestTensor::kMarker);
    EXPECT_THAT(tensor.pixel(1, 1), testing::Each(marker));
    EXPECT_THAT(tensor.pixel(4, 4), testing::ElementsAre(235, 128, 128));
    EXPECT_THAT(tensor.pixel(1, 2), testing::ElementsAre(235, 128, 128));
    // Chroma that the picture shares with the padding is the picture's.
    EXPECT_THAT(tensor.pixel(0, 0), testing::ElementsAre(235, marker, marker));
    EXPECT_THAT(tensor.pixel(3, 1), testing::ElementsAre(235, marker, marker));
    EXPECT_TRUE(tensor.is_untouched_outside({0, 0, 5, 5}));
}

} // namespace
} // namespace npu
