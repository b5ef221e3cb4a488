#include <algorithm>
#include <cmath>
#include <random>

#include "results/still_results.h"
#include "support/checks.h"
#include "support/test_image.h"
#include "vision/motion_watch.h"

namespace npu::test {
namespace {

constexpr Size kSize{256, 144};
using Change = std::function<float(float level, int x, int y)>;

float unchanged(float level, int, int) {
    return level;
}

Change square(int side, float contrast) {
    return [=](float level, int x, int y) {
        return x >= 101 && x < 101 + side && y >= 61 && y < 61 + side ? level + contrast : level;
    };
}

class Motion : public testing::Test {
protected:
    /// Tiles of several greys, with noise.
    bool differs(const Change& change, float noise = 0, PixelFormat format = PixelFormat::GRAY8) {
        TestImage picture(format, kSize, {}, 6);
        picture.paint([&](int x, int y) {
            const float tile = 50 + (x / 23 * 37 + y / 17 * 53) % 110;
            const float level =
                std::clamp(change(tile, x, y) + noise * gauss_(random_), 0.F, 255.F);
            return Rgb{level, level, level};
        });
        return watch_.look(picture.image(), {0, 0, kSize.width, kSize.height}, 8);
    }

    void begin(float noise = 0, PixelFormat format = PixelFormat::GRAY8) {
        differs(unchanged, noise, format);
        watch_.remember();
    }

    MotionWatch watch_;
    std::mt19937 random_;
    std::normal_distribution<float> gauss_;
};

TEST_F(Motion, SeesASmallObjectInEveryFormat) {
    EXPECT_TRUE(differs(unchanged));
    for (const FormatInfo& info : pixel_formats()) {
        begin(0, info.format);
        EXPECT_FALSE(differs(unchanged, 0, info.format)) << info.name;
        EXPECT_TRUE(differs(square(8, 40), 0, info.format)) << info.name;
    }
}

TEST_F(Motion, TellsAnObjectFromNoise) {
    begin(10);
    for (int frame = 0; frame < 20; ++frame)
        EXPECT_FALSE(differs(unchanged, 10));
    EXPECT_TRUE(differs(square(12, 50), 10));
}

TEST_F(Motion, TakesNoChangeOfLightForMotion) {
    begin(2);
    const Change lights[] = {
        [](float level, int, int) { return level + 40; },
        [](float level, int, int) { return level * 0.6F; },
        [](float level, int, int) { return level * 1.5F; },
        [](float level, int, int) { return 255 * std::pow(level / 255, 0.7F); },
        [](float level, int x, int) { return level * (0.75F + 0.4F * x / kSize.width); },
    };
    for (const Change& light : lights) {
        EXPECT_FALSE(differs(light, 2)) << &light - lights;
        EXPECT_TRUE(differs(
            [&](float level, int x, int y) { return light(square(12, -45)(level, x, y), x, y); },
            2))
            << &light - lights;
    }
}

TEST_F(Motion, SeesACoveredLensAndAPictureThatIsAllNew) {
    begin();
    EXPECT_TRUE(differs([](float, int, int) { return 10; }));
    EXPECT_TRUE(differs([](float, int x, int y) { return 40 + (x / 5 * 71 + y / 5 * 29) % 170; }));
}

TEST_F(Motion, ReadsAPictureSmallerThanItsGrid) {
    const TestImage dot(PixelFormat::NV12, {1, 1});
    EXPECT_TRUE(watch_.look(dot.image(), {0, 0, 1, 1}, 8));
    watch_.remember();
    EXPECT_FALSE(watch_.look(dot.image(), {0, 0, 1, 1}, 8));
}

class Resting : public testing::Test {
protected:
    /// The model finds so many objects, or does not run for -1. Returns the same of the results.
    int after(int objects, Stillness stillness) {
        Results results;
        results.stages = {{"model", objects >= 0}};
        for (int index = 0; index < objects; ++index)
            results.objects.push_back({{0, "person", 1}, {20.F * index, 0, 20.F * index + 9, 9}});
        still_.complete(results, stillness);
        EXPECT_EQ(results.stages[0].rested, objects < 0 && results.inferred());
        return results.inferred() ? results.objects.size() : -1;
    }

    StillResults still_;
};

TEST_F(Resting, RepeatsOnlyWhatTheModelHasSeen) {
    after(2, {1, 1});
    EXPECT_EQ(after(-1, {1, 1}), 2);
    EXPECT_EQ(after(-1, {2, 2}), -1);
    EXPECT_EQ(after(-1, {}), -1);
}

TEST_F(Resting, ForgivesOneMissWhileNothingMoves) {
    after(2, {1, 1});
    after(1, {2, 1});
    EXPECT_EQ(after(-1, {2, 1}), 2);
    after(1, {3, 1});
    EXPECT_EQ(after(-1, {3, 1}), 1);
    after(0, {4, 4});
    EXPECT_EQ(after(-1, {4, 4}), 0);
}

} // namespace
} // namespace npu::test
