#include <gtest/gtest.h>

#include "preprocess/placement.h"

namespace npu {
namespace {

Rect target(Size frame, Size input, ResizeMode mode, double pixel_aspect = 1) {
    return place({0, 0, frame.width, frame.height}, pixel_aspect, input, mode).target;
}

TEST(Placement, FitsTheTurnedPicture) {
    constexpr Turn kClockwise{true, true, false};
    // Its pixels are twice as wide as high, so it is shown as 200x400.
    const Rect region{10, 20, 200, 200};
    EXPECT_EQ(place(region, 2, {100, 100}, ResizeMode::TopLeft, kClockwise),
              (Placement{region, {0, 0, 50, 100}, kClockwise}));
    // The odd pixel is cut from the viewer's right, which is the stored top.
    EXPECT_EQ(place({10, 20, 100, 201}, 1, {50, 50}, ResizeMode::Crop, kClockwise).source,
              (Rect{10, 71, 100, 100}));
}

TEST(Placement, EachFamilyRoundsAndPadsInItsOwnWay) {
    // 512 * 416 / 773 is 275.54.
    EXPECT_EQ(target({773, 512}, {416, 416}, ResizeMode::Letterbox), (Rect{0, 70, 416, 276}));
    EXPECT_EQ(target({773, 512}, {416, 416}, ResizeMode::TopLeft), (Rect{0, 0, 416, 275}));
    EXPECT_EQ(target({773, 512}, {416, 416}, ResizeMode::DarknetLetterbox),
              (Rect{0, 70, 416, 275}));
    EXPECT_EQ(target({773, 512}, {416, 416}, ResizeMode::Stretch), (Rect{0, 0, 416, 416}));
}

TEST(Placement, HalvesRoundToEven) {
    EXPECT_EQ(target({1280, 721}, {640, 640}, ResizeMode::Letterbox).height, 360);
    EXPECT_EQ(target({1280, 723}, {640, 640}, ResizeMode::Letterbox).height, 362);
}

TEST(Placement, WidePixelsAreShownWide) {
    EXPECT_EQ(target({720, 576}, {640, 640}, ResizeMode::Letterbox, 64.0 / 45),
              (Rect{0, 140, 640, 360}));
}

TEST(Placement, CropKeepsTheMiddleOfTheRegion) {
    const Placement placement = place({10, 20, 400, 200}, 1, {100, 100}, ResizeMode::Crop);
    EXPECT_EQ(placement.source, (Rect{110, 20, 200, 200}));
    EXPECT_EQ(placement.target, (Rect{0, 0, 100, 100}));
}

TEST(Placement, ASliverKeepsOnePixel) {
    EXPECT_EQ(target({4000, 1}, {320, 320}, ResizeMode::TopLeft).height, 1);
}

} // namespace
} // namespace npu
