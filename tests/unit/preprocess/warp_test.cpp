#include "preprocess/warp.h"

#include <cmath>

#include "support/checks.h"
#include "support/test_image.h"

namespace npu::test {
namespace {

void expect_near(const Quad& found, const Quad& wanted) {
    for (size_t index = 0; index < wanted.size(); ++index) {
        EXPECT_NEAR(found[index].x, wanted[index].x, 0.01) << index;
        EXPECT_NEAR(found[index].y, wanted[index].y, 0.01) << index;
    }
}

TEST(Warp, FramesAFaceThatIsTurnedScaledAndMoved) {
    const auto moved = [](float x, float y) {
        return Point{300 + 2 * (x * std::cos(0.5F) - y * std::sin(0.5F)),
                     100 + 2 * (x * std::sin(0.5F) + y * std::cos(0.5F))};
    };
    const auto corners = frame_face({moved(38.3F, 51.7F), moved(73.5F, 51.5F), moved(56, 71.7F),
                                     moved(41.5F, 92.4F), moved(70.7F, 92.2F)},
                                    {112, 112});
    expect_near(corners.value(), {moved(0, 0), moved(112, 0), moved(112, 112), moved(0, 112)});
    EXPECT_FALSE(frame_face({}, {112, 112}));
}

TEST(Warp, OrdersCornersOrRefusesThem) {
    const Quad plate{{{10, 20}, {90, 5}, {95, 30}, {12, 44}}};
    expect_near(order_corners({plate[2], plate[0], plate[1], plate[3]}).value(), plate);
    EXPECT_FALSE(order_corners({{{0, 0}, {10, 10}, {20, 20}, {30, 30}}}));
    EXPECT_FALSE(order_corners({{{NAN, 0}, {10, 0}, {10, 10}, {0, 10}}}));
}

/// The picture's red and green are its x and y, so each pixel tells where it came from.
TEST(Warp, ReadsThePlacesOfAPerspectiveInEveryKindOfFormat) {
    for (const PixelFormat format :
         {PixelFormat::RGB, PixelFormat::BGRx, PixelFormat::NV12, PixelFormat::I420,
          PixelFormat::YUY2, PixelFormat::P010_10LE}) {
        TestImage frame(format, {200, 160});
        frame.paint([](int x, int y) { return Rgb{x + 0.5F, y + 0.5F, 90}; });
        Warper warper;
        const Image straight =
            warper.run(frame.image(), {0, 0, 200, 160},
                       {{{40, 20}, {160, 50}, {160, 110}, {40, 140}}}, {202, 202});
        TestImage copy(straight.format, straight.size, straight.colorimetry);
        for (const Component& component : info_of(straight.format).components) {
            for (const int at : {0, 100, 200})
                *copy.image().sample(component, at, at) = *straight.sample(component, at, at);
        }
        // The middle is where the diagonals cross.
        for (const auto& [at, x, y] : {std::tuple(0, 40, 20), {100, 120, 80}, {200, 160, 110}}) {
            EXPECT_NEAR(copy.color_at(at, at)[0], x, 3);
            EXPECT_NEAR(copy.color_at(at, at)[1], y, 3);
        }
    }
}

TEST(Warp, TurnsByAQuarterWithoutLoss) {
    TestImage frame(PixelFormat::RGB, {200, 200});
    frame.paint([](int x, int y) { return Rgb{1.F * x, 1.F * y, 0}; });
    Warper warper;
    const Image straight = warper.run(frame.image(), {0, 0, 200, 200},
                                      {{{170, 20}, {170, 170}, {20, 170}, {20, 20}}}, {150, 150});
    const auto& components = info_of(straight.format).components;
    for (int index = 0; index < 150 * 150; ++index) {
        ASSERT_EQ(*straight.sample(components[0], index % 150, index / 150), 169 - index / 150);
        ASSERT_EQ(*straight.sample(components[1], index % 150, index / 150), 20 + index % 150);
    }
}

TEST(Warp, RepeatsTheEdgeOfTheVisiblePicture) {
    TestImage frame(PixelFormat::RGB, {40, 40});
    frame.paint([](int x, int y) { return Rgb{x < 10 || y >= 30 ? 0.F : 200.F, 0, 0}; });
    Warper warper;
    const Image straight = warper.run(frame.image(), {10, 0, 30, 30},
                                      {{{-1e4, -50}, {90, -50}, {90, 90}, {-1e4, 1e4}}}, {16, 16});
    for (int index = 0; index < 16 * 16; ++index)
        ASSERT_EQ(*straight.sample(info_of(straight.format).components[0], index % 16, index / 16),
                  200);
}

} // namespace
} // namespace npu::test
