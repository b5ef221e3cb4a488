#include <limits>
#include <thread>

#include <gmock/gmock.h>

#include "draw/canvas.h"
#include "fonts.h"
#include "scene.h"

namespace npu::test {
namespace {

using Tab = NeedsAFont;
using FrameResults = NeedsAFont;

constexpr Size kSize{320, 160};
constexpr int kTabHeight = 22;
const OverlayStyle kStyle{2, 16};

/// Two pixels wide, so that the bounds of a drawing are those of its tab and the box's height.
constexpr Box kPole{40, 60, 42, 100};

Scene drawing_of(const Results& results, const OverlayStyle& style = kStyle) {
    Scene scene(PixelFormat::NV12, kSize);
    scene.draw(results, style);
    return scene;
}

/// Relative luminance plus flare, as in WCAG's contrast ratio.
float luminance(Rgb color) {
    for (float& value : color) {
        value = std::clamp(value / 255, 0.F, 1.F);
        value = value < 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
    }
    return 0.2126F * color[0] + 0.7152F * color[1] + 0.0722F * color[2] + 0.05F;
}

TEST(Text, IsBlendedAndReadableOnEveryColourAndFormat) {
    const draw::Mask ramp{{3, 1}, {0, 128, 255}};
    for (const FormatInfo& info : pixel_formats()) {
        for (int id = 0; id < draw::kPaletteSize; ++id) {
            SCOPED_TRACE(testing::Message() << info.name << ", class " << id);
            const Scene scene(info.format, {6, 2}, kBt709);
            const draw::Canvas canvas(scene.image(), scene.whole());
            const draw::Color color = draw::class_color(id, info.model);
            canvas.fill(scene.whole(), color);
            canvas.write(ramp, 1, 1, canvas.mix(draw::contrasting(color)), canvas.mix(color));

            const Rgb paper = scene.color_at(0, 0);
            const Rgb ink = scene.color_at(3, 1);
            EXPECT_EQ(scene.color_at(1, 1), paper);
            EXPECT_EQ(scene.color_at(4, 1), paper);
            EXPECT_NEAR(distance(scene.color_at(2, 1), paper), distance(ink, paper) / 2, 3);
            const float ratio = luminance(ink) / luminance(paper);
            ASSERT_GE(std::max(ratio, 1 / ratio), 4.5);
        }
    }
}

TEST_F(Tab, StandsOnItsBox) {
    const Rect bounds = drawing_of(one_object(kPole)).drawn_bounds();
    EXPECT_EQ(bounds.x, 40);
    EXPECT_EQ(bounds.y, 60 - kTabHeight);
    EXPECT_GT(bounds.width, 30);
}

TEST_F(Tab, IsMovedWholeIntoTheFrame) {
    const Scene free = drawing_of(one_object(kPole));
    const Scene cornered = drawing_of(one_object({318, -10, 400, 160}));
    const int width = free.drawn_bounds().width;
    ASSERT_FALSE(cornered.drawn(320 - width + 10, kTabHeight));
    for (int y = 0; y < kTabHeight; ++y) {
        for (int x = 0; x < width; ++x)
            ASSERT_EQ(cornered.color_at(320 - width + x, y), free.color_at(40 + x, 38 + y));
    }
}

TEST_F(Tab, GivesWayToABetterOne) {
    Results results = one_object(kPole);
    const Scene alone = drawing_of(results);
    results.objects.push_back({{1, "dog", 0.3F}, kPole});
    const Scene both = drawing_of(results);

    EXPECT_EQ(both.color_at(50, 59), alone.color_at(50, 59));
    EXPECT_FALSE(alone.drawn(50, 110));
    EXPECT_TRUE(both.drawn(50, 110));
}

/// Six people as a camera on a lamp post sees them, two of them side by side.
Results six_people() {
    Results results;
    for (const auto& [x, y] :
         {Point{100, 100}, {126, 104}, {150, 60}, {300, 180}, {330, 150}, {400, 300}}) {
        Object& person =
            results.objects.emplace_back(Object{{0, "person", 0.8F}, {x, y, x + 22, y + 56}});
        person.track_id = 10 + results.objects.size();
    }
    return results;
}

int count_drawn(const Scene& scene, const Box& box) {
    int count = 0;
    for (int y = box.y1; y < box.y2; ++y) {
        for (int x = box.x1; x < box.x2; ++x)
            count += scene.drawn(x, y);
    }
    return count;
}

TEST_F(Tab, IsBriefInACrowdOfSmallObjectsAndHidesNone) {
    const Results results = six_people();
    Scene brief(PixelFormat::NV12, {512, 384});
    brief.draw(results);
    for (const Object& person : results.objects) {
        const auto& [x1, y1, x2, y2] = person.box;
        EXPECT_EQ(count_drawn(brief, {x1 + 2, y1 + 2, x2 - 2, y2 - 2}), 0);
        EXPECT_GT(count_drawn(brief, {x1 - 4, y1 - 14, x2 + 4, y1}), 200);
    }

    OverlayStyle style;
    style.brief_labels = false;
    Scene whole(PixelFormat::NV12, {512, 384});
    whole.draw(results, style);
    EXPECT_LT(2 * count_drawn(brief, {0, 0, 512, 384}), count_drawn(whole, {0, 0, 512, 384}));
}

TEST_F(Tab, StaysBriefWhenOneOfACrowdIsMissed) {
    const auto last_of = [](std::initializer_list<int> counts) {
        Overlay overlay;
        int drawn = 0;
        for (const int count : counts) {
            Results results = six_people();
            results.objects.resize(count);
            const Scene scene(PixelFormat::NV12, {512, 384});
            overlay.draw(scene.image(), scene.whole(), results);
            drawn = count_drawn(scene, {0, 0, 512, 384});
        }
        return drawn;
    };
    EXPECT_LT(last_of({3, 2}), last_of({2}));
    EXPECT_EQ(last_of({3, 1}), last_of({1}));
}

TEST_F(Tab, LeavesTheArrowOfALineUncovered) {
    Results results;
    results.zones = {{"the way in", Zone::Kind::Line, {{100, 80}, {160, 80}}}};
    for (const Results& objects : {Results(), one_object({110, 108, 300, 150})}) {
        results.objects = objects.objects;
        EXPECT_LT(distance(drawing_of(results).color_at(130, 88), {255, 255, 255}), 3);
    }
}

TEST_F(Tab, ShortensALongLabelButKeepsTheScore) {
    const std::string label(100'000, 'w');
    const Scene scene = drawing_of(one_object(kPole, label, 0.25F));
    EXPECT_GT(scene.drawn_bounds().width, 250);
    EXPECT_NE(scene.bytes(), drawing_of(one_object(kPole, label, 0.26F)).bytes());
}

TEST_F(Tab, ShowsTheNearestPercent) {
    const auto with = [](float score) {
        return drawing_of(one_object(kPole, "cat", score)).bytes();
    };
    EXPECT_EQ(with(0.866F), with(0.874F));
    EXPECT_NE(with(0.874F), with(0.876F));
    EXPECT_EQ(with(1.003F), with(1));
}

TEST_F(Tab, LeavesOutAScoreThatIsNoProbability) {
    OverlayStyle no_scores = kStyle;
    no_scores.show_scores = false;
    const Scene label_only = drawing_of(one_object(kPole), no_scores);
    EXPECT_LT(label_only.drawn_bounds().width, drawing_of(one_object(kPole)).drawn_bounds().width);
    for (const float score : {-0.5F, 7.F, 3e38F, std::numeric_limits<float>::quiet_NaN()})
        EXPECT_EQ(drawing_of(one_object(kPole, "cat", score)).bytes(), label_only.bytes()) << score;
}

TEST_F(Tab, CanShowTheScoreAlone) {
    OverlayStyle no_labels = kStyle;
    no_labels.show_labels = false;
    const Scene cat = drawing_of(one_object(kPole, "cat"), no_labels);
    EXPECT_EQ(cat.drawn_bounds().y, 60 - kTabHeight);
    EXPECT_EQ(cat.bytes(), drawing_of(one_object(kPole, "giraffe"), no_labels).bytes());
}

TEST_F(Tab, NamesAClassWithoutALabelByItsId) {
    EXPECT_EQ(drawing_of(one_object(kPole, "", 0.5F, 12)).bytes(),
              drawing_of(one_object(kPole, "class 12", 0.5F, 12)).bytes());
}

TEST_F(Tab, FollowsTheFrameAcrossSizesFormatsAndThreads) {
    Overlay overlay;
    const auto tab_height = [&](PixelFormat format, Size size) {
        const Scene scene(format, size);
        std::thread([&] {
            overlay.draw(scene.image(), scene.whole(), one_object({8, 116, 10, 118}));
        }).join();
        int y = 116;
        while (y > 0 && scene.drawn(8, y - 1))
            --y;
        return 116 - y;
    };
    EXPECT_EQ(tab_height(PixelFormat::NV12, {1920, 1080}), 36);
    EXPECT_EQ(tab_height(PixelFormat::BGR, {160, 120}), 12);
    EXPECT_EQ(tab_height(PixelFormat::GRAY8, {7680, 4320}), 110);
}

TEST_F(FrameResults, ClassesStackInTheCornerAsFarAsTheyFit) {
    constexpr int kSpacing = 4;
    for (const auto& [given, shown] : {std::pair{1, 1}, {3, 3}, {1000, 6}}) {
        Results results;
        results.classes.assign(given, {4, "tabby", 0.5F});
        const Rect bounds = drawing_of(results).drawn_bounds();
        EXPECT_EQ(bounds.x, kSpacing);
        EXPECT_EQ(bounds.y, kSpacing);
        EXPECT_EQ(bounds.height, shown * (kTabHeight + kSpacing) - kSpacing);
    }
}

TEST_F(FrameResults, AnEmbeddingShowsItsShapeWhateverItsScale) {
    const auto with = [](std::vector<float> values) {
        return drawing_of({{}, {}, {{std::move(values)}}}).bytes();
    };
    EXPECT_EQ(with({1, -2, 4}), with({0.25F, -0.5F, 1}));
    EXPECT_NE(with({1, -2, 4}), with({1, 2, 4}));
    EXPECT_EQ(with({std::nanf(""), HUGE_VALF, 0}), with({0, 0, 0}));
}

TEST_F(FrameResults, AnEmbeddingGoesBelowTheClasses) {
    Results results{{}, {{4, "tabby", 0.5F}}, {}};
    const Scene classes = drawing_of(results);
    results.embeddings = {{std::vector<float>(384, 1)}};
    const Scene both = drawing_of(results);
    EXPECT_EQ(both.color_at(4, 4), classes.color_at(4, 4));
    EXPECT_GT(both.drawn_bounds().height, 3 * kTabHeight);
}

} // namespace
} // namespace npu::test
