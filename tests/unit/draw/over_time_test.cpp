// What the overlay remembers from frame to frame: where to pixelate, held results and speeds.

#include "draw/held_results.h"
#include "draw/pixelate.h"
#include "draw/privacy.h"
#include "draw/speed_meter.h"
#include "scene.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Labels = std::vector<std::string>;

constexpr Size kSize{320, 240};
constexpr Rect kWhole{0, 0, 320, 240};
constexpr Box kWalker{100, 80, 140, 160};

/// Dark and light pixels in turn, which any mean turns grey.
Scene chequered(PixelFormat format = PixelFormat::GRAY8, Size size = kSize) {
    Scene scene(format, size);
    scene.paint([](int x, int y) { return (x + y) % 2 ? Rgb{} : Rgb{255, 255, 255}; });
    return scene;
}

/// The smallest rectangle around the grey pixels, which must fill it.
Rect grey_part_of(const Scene& scene) {
    const Scene marks(PixelFormat::GRAY8, scene.image().size);
    int count = 0;
    for (int y = 0; y < scene.whole().height; ++y) {
        for (int x = 0; x < scene.whole().width; ++x) {
            const bool is_grey = std::abs(scene.color_at(x, y)[1] - 128) < 64;
            *marks.image().sample({}, x, y) = is_grey;
            count += is_grey;
        }
    }
    const Rect bounds = marks.drawn_bounds();
    EXPECT_EQ(count, bounds.width * bounds.height);
    return bounds;
}

TEST(Pixelate, CoversTheBoxInEveryFormat) {
    for (const FormatInfo& format : pixel_formats()) {
        const Scene scene = chequered(format.format, {63, 47});
        draw::pixelate(scene.image(), {10.5F, 6, 99, 29.2F}, 8);
        EXPECT_EQ(grey_part_of(scene), (Rect{10, 6, 53, 24})) << format.name;
    }
}

TEST(Pixelate, GivesEachBlockOfTheFramesGridItsMean) {
    for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::UYVY, PixelFormat::xBGR}) {
        Scene scene(format, {64, 64});
        scene.paint([](int x, int y) { return Rgb{4.F * x, 4.F * y, 100}; });
        draw::pixelate(scene.image(), {5, 5, 60, 60}, 16);
        for (int y = 16; y < 32; ++y) {
            for (int x = 32; x < 48; ++x)
                ASSERT_EQ(scene.color_at(x, y), scene.color_at(32, 16));
        }
        EXPECT_LT(distance(scene.color_at(32, 16), {4 * 39.5F, 4 * 23.5F, 100}), 3);
    }
}

StageReport stage_of(const std::string& name, Labels labels) {
    StageReport report{name};
    report.object_labels = std::make_shared<Labels>(std::move(labels));
    return report;
}

class Street : public testing::Test {
protected:
    Results seen(const std::vector<Box>& people) const {
        Results results;
        for (const Box& box : people)
            results.objects.push_back({{0, "person", 0.9F, "street"}, box});
        results.stages = {street};
        return results;
    }

    Results skipped() const {
        Results results = seen({});
        results.stages[0].inferred = false;
        return results;
    }

    /// One walker, into whom a second model has looked.
    Results looked_into(bool has_face) const {
        Results results = seen({kWalker});
        results.stages.push_back(faces);
        results.stages[1].refines = true;
        if (has_face)
            results.objects[0].objects.push_back({{0, "face", 0.8F, "faces"}, {110, 80, 130, 100}});
        return results;
    }

    const StageReport street = stage_of("street", {"person", "traffic light"});
    const StageReport faces = stage_of("faces", {"face"});
};

class Hiding : public Street {
protected:
    Rect hidden(const Results& results, Privacy::Time now = {}) {
        timeline.advance({kSize, now.count(), 0ms});
        privacy.observe(rule, &results, kSize, timeline);
        return hidden();
    }

    Rect hidden() const {
        const Scene scene = chequered();
        if (privacy.hides_anything())
            privacy.hide(scene.image(), kWhole);
        return grey_part_of(scene);
    }

    static constexpr Rect kWalkerWithMargin{96, 72, 48, 96};

    Timeline timeline;
    Privacy privacy;
    Privacy::Rule rule{"person", 500ms};
};

TEST_F(Hiding, TakesTheChosenClassWithAMargin) {
    EXPECT_TRUE(hidden(seen({})).empty());
    EXPECT_FALSE(privacy.hides_anything());
    Results results = seen({kWalker});
    results.objects.push_back({{1, "traffic light", 0.9F, "street"}, {200, 20, 220, 60}});
    EXPECT_EQ(hidden(results), kWalkerWithMargin);
}

TEST_F(Hiding, ReadsClassesAsUsersTypeThem) {
    for (const char* classes : {"0", " Person ", "'person',", "traffic_light; PERSON\r\n"}) {
        privacy = {};
        rule.classes = classes;
        EXPECT_EQ(hidden(seen({kWalker})), kWalkerWithMargin) << classes;
    }
}

TEST_F(Hiding, RefusesAClassThatNothingCanFindOnEveryFrame) {
    for (const char* classes : {"people", "people", "person,2", "-1", ","}) {
        rule.classes = classes;
        EXPECT_THAT(error_of([&] { hidden(seen({})); }), HasSubstr("such as person,traffic light"));
    }
}

TEST_F(Hiding, OutlastsAMissAndGrowsMeanwhile) {
    hidden(seen({kWalker}));
    EXPECT_EQ(hidden(seen({}), 250ms), (Rect{76, 52, 88, 136}));
    EXPECT_TRUE(hidden(seen({}), 500ms).empty());
}

TEST_F(Hiding, TakesCandidatesOfTheClassDownToTheLeastScore) {
    rule.least_score = 0.15F;
    Results results = seen({});
    results.stages[0].candidates = {
        {1, 0.2F, {200, 20, 220, 60}}, {0, 0.15F, kWalker}, {0, 0.14F, {20, 20, 40, 60}}};
    EXPECT_EQ(hidden(results), kWalkerWithMargin);
    EXPECT_EQ(hidden(skipped(), 250ms), (Rect{76, 52, 88, 136}));
}

TEST_F(Hiding, AgesLateCandidatesFromTheirOwnFrame) {
    hidden(skipped());
    Results late = seen({});
    late.stages[0].late_from = SourceFrame{0, 0, kSize};
    late.stages[0].candidates = {{0, 0.1F, kWalker}};
    EXPECT_EQ(hidden(late, 250ms), (Rect{76, 52, 88, 136}));
}

TEST_F(Hiding, CountsAnObjectAndItsCandidateOnce) {
    // Twice three such patches would be beyond what is worth patching.
    const Box wide{0, 0, 320, 180};
    Results results = seen({wide, wide, wide});
    results.stages[0].candidates.assign(3, {0, 0.9F, wide});
    EXPECT_EQ(hidden(results), (Rect{0, 0, 320, 198}));
}

TEST_F(Hiding, OneWalkerDoesNotStandInForAMissedNeighbour) {
    hidden(seen({kWalker, {110, 80, 150, 160}}));
    EXPECT_EQ(hidden(seen({kWalker})), (Rect{96, 72, 58, 96}));
}

TEST_F(Hiding, TakesTheWholeFrameWithoutRecentResults) {
    EXPECT_EQ(hidden(skipped()), kWhole);
    EXPECT_TRUE(hidden(seen({}), 100ms).empty());
    EXPECT_TRUE(hidden(skipped(), 599ms).empty());
    EXPECT_EQ(hidden(skipped(), 600ms), kWhole);

    hidden(seen({}), 700ms);
    privacy.observe(rule, nullptr, kSize, timeline);
    EXPECT_EQ(hidden(), kWhole);
}

TEST_F(Hiding, AgesLateResultsFromTheirOwnFrame) {
    hidden(skipped());
    Results late = seen({kWalker});
    late.stages[0].late_from = SourceFrame{0, 0, kSize};
    EXPECT_EQ(hidden(late, 250ms), (Rect{76, 52, 88, 136}));
    EXPECT_EQ(hidden(late, 500ms), kWhole);
}

TEST_F(Hiding, WithNoAgeAllowedTrustsOnlyTheFramesOwnResults) {
    rule.max_age = 0ms;
    EXPECT_EQ(hidden(seen({kWalker})), kWalkerWithMargin);
    EXPECT_EQ(hidden(skipped(), 1ms), kWhole);
}

TEST_F(Hiding, TakesTheWholeFrameIfObjectsWereDroppedOrAreNowhere) {
    Results cut_short = seen({kWalker});
    cut_short.stages[0].dropped = 1;
    for (const Results& results :
         {cut_short, seen(std::vector(1000, Box{1, 1, 3, 3})), seen({{NAN, 10, 20, 20}})}) {
        privacy = {};
        EXPECT_EQ(hidden(results), kWhole);
    }
}

TEST_F(Hiding, CopesWithOnePixelAndWithBoxesBeyondTheFrame) {
    EXPECT_EQ(hidden(seen({{11, 11, 12, 12}, {-50, -50, -10, -10}})), (Rect{10, 10, 3, 3}));
    EXPECT_EQ(hidden(seen({{-HUGE_VALF, -1e30F, 1e30F, HUGE_VALF}}), 1s), kWhole);
}

TEST_F(Hiding, TakesAnInnerObjectOrInDoubtItsParent) {
    rule.classes = "face";
    EXPECT_EQ(hidden(looked_into(true)), (Rect{108, 78, 24, 24}));
    EXPECT_TRUE(hidden(looked_into(false), 1s).empty());

    Results unexamined = looked_into(false);
    unexamined.stages[1].inferred = false;
    EXPECT_EQ(hidden(unexamined, 1040ms), kWalkerWithMargin);

    Results blind = looked_into(false);
    blind.stages[0].inferred = false;
    EXPECT_EQ(hidden(blind, 2s), kWhole);
}

TEST_F(Hiding, FollowsACrop) {
    const Results results = seen({kWalker});
    privacy.observe(rule, &results, {200, 200}, timeline);
    const Scene scene = chequered();
    privacy.hide(scene.image(), {40, 20, 200, 200});
    EXPECT_EQ(grey_part_of(scene), (Rect{136, 92, 48, 96}));
}

class Holding : public Street {
protected:
    Results shown(const Results& results, HeldResults::Time now, Size size = kSize) {
        return *held.complete(std::make_shared<Results>(results), size, now, 1s);
    }

    HeldResults held;
};

TEST_F(Holding, LastsUntilNewResultsOrTheLimit) {
    shown(seen({kWalker}), 0ms);
    EXPECT_THAT(shown(skipped(), 999ms).objects, testing::ElementsAre(is_object(0, 0.9F, kWalker)));
    EXPECT_TRUE(shown(skipped(), 1s).objects.empty());

    shown(seen({kWalker}), 2s);
    EXPECT_TRUE(shown(seen({}), 2040ms).objects.empty());
    EXPECT_TRUE(shown(skipped(), 2080ms).objects.empty());
}

TEST_F(Holding, EndsAtANewSize) {
    shown(seen({kWalker}), 100ms);
    EXPECT_TRUE(shown(skipped(), 140ms, {640, 480}).objects.empty());
}

TEST_F(Holding, LeavesTrackedObjectsToTheTracker) {
    shown(seen({kWalker}), 0ms);
    Results tracked = skipped();
    tracked.stages[0].tracked = true;
    EXPECT_TRUE(shown(tracked, 40ms).objects.empty());
}

TEST_F(Holding, AddsOnlyTheStageThatSkipped) {
    Results both = seen({kWalker});
    both.stages.push_back({"weather"});
    both.classes = {{3, "rain", 0.7F, "weather"}};
    shown(both, 0ms);

    both.classes.clear();
    both.stages[1].inferred = false;
    const Results results = shown(both, 40ms);
    EXPECT_EQ(results.objects.size(), 1U);
    EXPECT_EQ(results.classes.at(0).label, "rain");
}

TEST_F(Holding, PutsInnerObjectsInTheParentAtThatPlace) {
    shown(looked_into(true), 0ms);
    Results next = looked_into(false);
    next.stages[1].inferred = false;
    next.objects.push_back({{0, "person", 0.5F, "street"}, {200, 80, 240, 160}});
    const Results results = shown(next, 40ms);
    EXPECT_EQ(results.objects.at(0).objects.size(), 1U);
    EXPECT_TRUE(results.objects.at(1).objects.empty());
}

TEST_F(Holding, DoesNotRepeatClassMapsThatCameWithTrackedObjects) {
    Results results = looked_into(false);
    results.segmentations = {{nullptr, kWalker, results.stages[1].name}};
    shown(results, 0ms);
    results.stages[1].inferred = false;
    EXPECT_EQ(shown(results, 40ms).segmentations.size(), 1U);
    results.segmentations.clear();
    EXPECT_EQ(shown(results, 80ms).segmentations.size(), 1U);
}

TEST(SpeedMeter, GivesMeansOverASecond) {
    StageReport report{"street"};
    report.preprocess_time = 1500us;
    report.decode_time = 100us;
    SpeedMeter meter;
    std::vector<draw::Note> notes;
    for (int frame = 0; frame <= 25; ++frame) {
        report.inferred = frame % 5 == 0;
        report.infer_time = frame * 10ms;
        notes = meter.count({report}, SpeedMeter::Clock::time_point(frame * 40ms));
        ASSERT_EQ(notes.at(0).figures, frame < 25 ? "- fps" : "25.0 fps");
    }
    EXPECT_EQ(notes.at(1).name, "street");
    EXPECT_EQ(notes.at(1).figures, "5.0/s  1.5 + 150.0 + 0.1 ms");
}

} // namespace
} // namespace npu::test
