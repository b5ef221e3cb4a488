// Simple scenes through the tracker and the zones together.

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
};

/// How many ids, entries into the whole frame and crossings of the line there are.
std::string count(const Scene& scene) {
    const ScratchFile file(concat(kAll, "[line]\nline=", scene.line));
    ZoneCounter counter(ZoneFile::read(file.path()), 2s);
    Tracker tracker;
    std::set<uint64_t> ids;
    Results results;
    for (int frame = -1; frame * std::max(std::abs(scene.step.x), std::abs(scene.step.y)) < 500;
         ++frame) {
        const Transform move{1, 1, frame * scene.step.x, frame * scene.step.y};
        const Box box = clip(move(scene.start), kFrame);
        results = results_of({});
        if (frame >= 0 && !box.empty())
            results.objects.push_back({{0, "box", scene.score, "model"}, box});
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
        for (const float lengths : {0.03F, 0.1F, 0.25F, 0.4F, 0.55F, 0.7F, 0.9F}) {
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

} // namespace
} // namespace npu::test
