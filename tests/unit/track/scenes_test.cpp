// Simple scenes through the tracker and the zones together.

#include <cmath>
#include <random>
#include <set>

#include "stream.h"
#include "support/scratch_file.h"
#include "track/zone_counter.h"

namespace npu::test {
namespace {

constexpr Rect kFrame{0, 0, 320, 240};
constexpr const char* kAll = "[all]\narea=0,0; 320,0; 320,240; 0,240\n";

struct Scene {
    std::string line;
    Box start;
    Point step; ///< With each frame.
    int frames_a_second = 30;
    float score = 0.9F;
    int objects = 1; ///< One after another.
    float frames_apart = 0;
    float tremble = 0; ///< Pixels.
};

/// How many ids, entries into the whole frame and crossings of the line there are.
std::string count(const Scene& scene) {
    const ScratchFile file(concat(kAll, "[line]\nline=", scene.line));
    ZoneCounter counter(ZoneFile::read(file.path()), 2s);
    Tracker tracker;
    std::set<uint64_t> ids;
    Results results;
    std::minstd_rand random(1);
    const auto tremble = [&] {
        return scene.tremble * (static_cast<int>(random() % 201) - 100) / 100;
    };
    const int frames =
        500 / std::hypot(scene.step.x, scene.step.y) + scene.objects * scene.frames_apart;
    for (int frame = -1; frame < frames; ++frame) {
        results = results_of({});
        for (int object = 0; object < scene.objects; ++object) {
            const float steps = frame - object * scene.frames_apart;
            const Transform move{1, 1, steps * scene.step.x + tremble(),
                                 steps * scene.step.y + tremble()};
            if (const Box box = clip(move(scene.start), kFrame); steps >= 0 && !box.empty())
                results.objects.push_back({{0, "box", scene.score, "model"}, box});
        }
        const FrameStamp stamp{kFrame.size(),
                               (frame + 1) * 1'000'000'000ULL / scene.frames_a_second};
        tracker.track(results, stamp, {});
        counter.count(results, stamp);
        for (const Object& object : results.objects) {
            if (object.track_id)
                ids.insert(*object.track_id);
        }
    }
    const Zone& line = results.zones.at(1);
    return concat(ids.size(), " id, ", results.zones.at(0).in, " entry, ", line.in + line.out,
                  " crossing");
}

constexpr const char* kOnce = "1 id, 1 entry, 1 crossing";

TEST(Scene, SquareThatGrowsInFromTheTopCountsOnce) {
    EXPECT_EQ(count({"0,20; 320,20", {130, -60, 190, 0}, {0, 4}}), kOnce);
}

TEST(Scene, BoxThatMovesMostOfItsLengthEachFrameCountsOnce) {
    EXPECT_EQ(count({"0,120; 320,120", {140, 10, 180, 40}, {0, 22}}), kOnce);
}

TEST(Scene, ObjectCountsOnceFromEveryEdgeAtAnySpeed) {
    for (const auto& [width, height] :
         {Point{60, 60}, Point{40, 30}, Point{24, 70}, Point{90, 30}}) {
        for (const float lengths : {0.03F, 0.1F, 0.25F, 0.4F, 0.55F, 0.7F, 0.9F, 1.3F}) {
            const float across = lengths * width;
            const float down = lengths * height;
            // The first sliver is two pixels thick.
            const Scene ways[] = {
                {"0,20; 320,20", {100, 2 - height, 100 + width, 2}, {0, down}},
                {"0,200; 320,200", {100, 238, 100 + width, 238 + height}, {0, -down}},
                {"20,0; 20,240", {2 - width, 100, 2, 100 + height}, {across, 0}},
                {"300,0; 300,240", {318, 100, 318 + width, 100 + height}, {-across, 0}}};
            for (Scene scene : ways) {
                for (const auto& [rate, score] : {std::pair{30, 0.9F}, {5, 0.9F}, {30, 0.4F}}) {
                    scene.frames_a_second = rate;
                    scene.score = score;
                    EXPECT_EQ(count(scene), kOnce)
                        << concat(width, 'x', height, " over ", scene.line, " by ", lengths, " at ",
                                  rate, " fps, score ", score);
                }
            }
        }
    }
}

TEST(Scene, EachBoxOnAConveyorCountsOnce) {
    for (const float step : {3.0F, 10.0F, 22.0F}) {
        for (const float pixels_apart : {47.0F, 70.0F, 160.0F, 400.0F}) {
            const Scene belt{"0,120; 320,120",
                             {140, -30, 180, 0},
                             {0, step},
                             30,
                             0.9F,
                             20,
                             pixels_apart / step,
                             1.5F};
            EXPECT_EQ(count(belt), "20 id, 20 entry, 20 crossing") << step << ", " << pixels_apart;
        }
    }
}

TEST_F(Tracking, KeepsTheIdOfWhatStartsStopsOrTurnsAtOnce) {
    float x = 100;
    const uint64_t id = id_of(person(x));
    for (const float step : {0, 30, 0, -30, 20, -20, 40}) {
        for (int frame = 0; frame < 8; ++frame)
            ASSERT_EQ(id_of(person(x += step)), id) << step;
    }
}

} // namespace
} // namespace npu::test
