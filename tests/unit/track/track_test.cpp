#include <cmath>
#include <random>
#include <set>

#include "stream.h"
#include "support/checks.h"
#include "track/assignment.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

float best_sum(const std::vector<std::vector<Option>>& rows, size_t row = 0, unsigned taken = 0) {
    if (row == rows.size())
        return 0;
    float best = best_sum(rows, row + 1, taken);
    for (const auto& [column, gain] : rows[row]) {
        if (!(taken >> column & 1))
            best = std::max(best, gain + best_sum(rows, row + 1, taken | 1 << column));
    }
    return best;
}

TEST(Assignment, IsAsGoodAsTryingEverything) {
    std::minstd_rand random(1);
    for (int trial = 0; trial < 500; ++trial) {
        const int columns = 1 + random() % 6;
        std::vector<std::vector<Option>> rows(1 + random() % 6);
        for (auto& row : rows) {
            for (int column = 0; column < columns; ++column) {
                if (random() % 3 != 0)
                    row.push_back({column, (1 + random() % 16) / 16.0F});
            }
        }
        const std::vector<int> chosen = assign(rows, columns);
        std::set<int> taken;
        float sum = 0;
        for (size_t row = 0; row < rows.size(); ++row) {
            for (const auto& [column, gain] : rows[row])
                sum += column == chosen[row] && taken.insert(column).second ? gain : 0;
        }
        ASSERT_EQ(sum, best_sum(rows)) << "in trial " << trial;
    }
}

TEST_F(Tracking, PeopleWhoPassEachOtherKeepTheirIds) {
    std::set<std::pair<int, int>> pairs;
    for (int x = 100; x < 500; x += 6) {
        const auto both = see({person(x, 200, 0.9F), person(600 - x, 204, 0.8F)});
        pairs.emplace(both.at(0).track_id.value_or(0), both.at(1).track_id.value_or(0));
    }
    ASSERT_THAT(pairs, SizeIs(1));
    EXPECT_NE(pairs.begin()->first, pairs.begin()->second);
}

TEST_F(Tracking, NewcomerGetsAnIdOnceItHasProvedItself) {
    see({});
    EXPECT_EQ(id_of(person(100)), 0);
    EXPECT_NE(id_of(person(100)), 0);
}

TEST_F(Tracking, FaintNewcomerTakesLongerUnlessOneSightingIsEnough) {
    see({});
    for (int frame = 0; frame < 3; ++frame)
        EXPECT_EQ(id_of(person(100, 200, 0.3F)), 0);
    EXPECT_NE(id_of(person(100, 200, 0.3F)), 0);
    settings_.min_hits = 1;
    EXPECT_NE(id_of(person(400, 200, 0.3F)), 0);
}

TEST_F(Tracking, WeakBoxInsideAnObjectGetsNoIdWhateverTheModelsScores) {
    for (const float score : {0.9F, 0.45F}) {
        tracker_ = {};
        Object legs = person(100, 200, score * 0.6F);
        legs.box.y1 += 30;
        for (int frame = 0; frame < 100; ++frame) {
            const auto both = see({person(100, 200, score), legs});
            ASSERT_TRUE(both.at(0).track_id);
            ASSERT_FALSE(both.at(1).track_id);
        }
    }
}

TEST_F(Tracking, PersonHalfBehindAnotherGetsAnIdByStaying) {
    const std::vector<Object> queue{person(100), person(120, 200, 0.5F)};
    for (int frame = 0; frame < 40; ++frame)
        see(queue);
    EXPECT_TRUE(see(queue).at(1).track_id);
}

TEST_F(Tracking, ObjectOfTwoClassesHasOneId) {
    std::set<uint64_t> ids;
    for (int frame = 0; frame < 30; ++frame) {
        Object truck = person(101 + 4 * frame, 200, frame % 2 ? 0.7F : 0.5F);
        truck.class_id = 7;
        for (const Object& object : see({person(100 + 4 * frame, 200, 0.6F), truck}))
            ids.insert(object.track_id.value_or(0));
    }
    EXPECT_THAT(ids, ElementsAre(0, testing::Gt(0)));
}

TEST_F(Tracking, ObjectBehindAnotherIsHeldForAMoment) {
    const Object pillar{{1, "bus", 0.95F, "model"}, {190, 50, 400, 300}};
    const uint64_t id = walk();
    const auto objects = see({pillar});
    ASSERT_THAT(objects, SizeIs(2));
    EXPECT_THAT(objects[1], is_object(0, 0.9F, person(204).box, 1));
    EXPECT_TRUE(objects[1].hidden && objects[1].predicted && objects[1].track_id == id);
    wait(440ms);
    EXPECT_THAT(see({pillar}), SizeIs(1));
    EXPECT_FALSE(see({pillar, person(256)}).at(1).hidden);
    settings_.hold_ms = 0;
    EXPECT_THAT(see({pillar}), SizeIs(1));
}

TEST_F(Tracking, MissedObjectTurnsWithTheCamera) {
    const auto row = [](float shift, int count) {
        std::vector<Object> people;
        people.reserve(count);
        for (int index = 0; index < count; ++index)
            people.push_back(person(50 + 100 * index + shift, 100 + 90 * index));
        return people;
    };
    see(row(0, 5));
    const auto id = see(row(0, 5)).at(4).track_id;
    for (int shift = 10; shift < 150; shift += 10)
        see(row(shift, 4));
    EXPECT_EQ(see(row(150, 5)).at(4).track_id, id);
}

TEST_F(Tracking, BoxReachesOutOfTheFrameOnlyIfTheModelsDid) {
    EXPECT_THAT(see({person(5)}), ElementsAre(is_object(0, 0.9F, person(5).box)));
    for (int x = 560; x <= 620; x += 4)
        see({person(x)});
    wait(160ms);
    EXPECT_EQ(pass(not_inferred()).objects.at(0).box.x2, 640);
}

TEST_F(Tracking, WeakObjectContinuesATrackButStartsNone) {
    const uint64_t id = walk();
    const auto objects = see({person(204, 200, 0.1F), person(500, 200, 0.1F)});
    ASSERT_THAT(objects, SizeIs(1));
    EXPECT_EQ(objects[0].track_id, id);
}

TEST_F(Tracking, StrongObjectIsMatchedBeforeACloserWeakOne) {
    const uint64_t id = walk();
    EXPECT_EQ(see({person(214), person(204, 200, 0.4F)}).at(0).track_id, id);
}

TEST_F(Tracking, ClassMayFlickerButATrackDoesNotJumpToAnother) {
    const uint64_t id = walk();
    Object dog = person(204);
    dog.class_id = 16;
    EXPECT_EQ(id_of(dog), id);
    EXPECT_NE(id_of(person(226, 200, 0.95F)), id);
}

TEST_F(Tracking, HiddenObjectIsFoundWhereItShouldBe) {
    const uint64_t id = walk();
    miss(1600ms);
    EXPECT_EQ(id_of(person(364)), id);
}

TEST_F(Tracking, IdIsNeverUsedAgain) {
    settings_.min_hits = 1;
    const uint64_t first = id_of(person(100));
    miss(2100ms);
    const uint64_t second = id_of(person(100));
    EXPECT_GT(second, first);
    tracker_ = {};
    EXPECT_GT(id_of(person(100)), second);
}

TEST_F(Tracking, PredictsByTimeAndNotByFrames) {
    const uint64_t id = walk();
    wait(460ms);
    const Results results = pass(not_inferred());
    ASSERT_THAT(results.objects, ElementsAre(is_object(0, 0.9F, person(250).box, 2)));
    EXPECT_TRUE(results.objects[0].predicted);
    EXPECT_EQ(results.objects[0].track_id, id);
    EXPECT_TRUE(results.stages[0].tracked);
    EXPECT_FALSE(results.inferred());
}

TEST_F(Tracking, PredictionMovesAllPartsOfAnObject) {
    walk();
    Object whole = person(204);
    whole.id = 77;
    whole.keypoints = {{{204, 130}}};
    whole.mask = Segmentation{nullptr, whole.box};
    whole.objects = {person(204)};
    const Object seen = see({whole}).at(0);
    EXPECT_THAT(seen, is_object(0, 0.9F, whole.box, 0));
    EXPECT_FALSE(seen.predicted);

    wait(160ms);
    const Object moved = pass(not_inferred()).objects.at(0);
    EXPECT_EQ(moved.id, 77);
    EXPECT_NEAR(moved.box.x1, 204, 1);
    EXPECT_NEAR(moved.keypoints.at(0).at.x, 224, 1);
    EXPECT_EQ(moved.mask.value_or(Segmentation()).box.x1, moved.box.x1);
    EXPECT_EQ(moved.objects.at(0).box.x1, moved.box.x1);
    EXPECT_TRUE(moved.objects[0].predicted);
}

class LateResults : public Tracking, public testing::WithParamInterface<bool> {};

TEST_P(LateResults, AreBroughtUpToDate) {
    if (!GetParam())
        stamp_.pts_ns.reset();
    std::set<uint64_t> ids;
    SourceFrame source;
    for (uint64_t frame = 0; frame < 60; ++frame) {
        Results results = not_inferred();
        if (frame > 0 && frame % 5 == 0) {
            results = results_of({person(100 + 6 * source.number)});
            results.stages[0].late_from = source;
        }
        const auto objects = pass(results).objects;
        if (frame % 5 == 0)
            source = {frame, stamp_.pts_ns, stamp_.size};
        if (frame < 20)
            continue;
        ASSERT_THAT(objects, ElementsAre(is_object(0, 0.9F, person(100 + 6 * frame).box, 3)));
        EXPECT_TRUE(objects[0].predicted);
        ids.insert(objects[0].track_id.value_or(0));
    }
    EXPECT_THAT(ids, ElementsAre(testing::Gt(0)));
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutTimestamps, LateResults, testing::Bool());

TEST_F(Tracking, SlowModelLosesNoTrack) {
    const uint64_t id = id_of(person(100));
    for (int frame = 0; frame < 200; ++frame)
        ASSERT_THAT(pass(not_inferred()).objects, SizeIs(1));
    EXPECT_EQ(id_of(person(100)), id);
}

TEST_F(Tracking, PredictionsEndWhenTheModelFallsSilent) {
    id_of(person(100));
    for (int frame = 0; frame < 250; ++frame)
        pass(not_inferred());
    EXPECT_THAT(pass(not_inferred()).objects, IsEmpty());
}

TEST_F(Tracking, PredictionsLastAsLongAsTheModelUsuallyTakes) {
    const uint64_t id = id_of(person(100));
    for (int round = 0; round < 2; ++round) {
        wait(30s);
        EXPECT_THAT(pass(not_inferred()).objects, SizeIs(round));
        EXPECT_EQ(id_of(person(100)), id);
    }
    wait(61s);
    EXPECT_THAT(pass(not_inferred()).objects, IsEmpty());
}

TEST_F(Tracking, AfterAPauseAnObjectIsSoughtWhereItWas) {
    const uint64_t id = walk();
    wait(15s);
    EXPECT_EQ(id_of(person(202)), id);
    wait(1s);
    EXPECT_THAT(pass(not_inferred()).objects, ElementsAre(is_object(0, 0.9F, person(202).box)));
    wait(15s);
    EXPECT_NE(id_of(person(242)), id);
}

TEST_F(Tracking, FrameRateMayExplainAnyPause) {
    stamp_.period = 6h;
    const uint64_t id = id_of(person(100));
    EXPECT_EQ(id_of(person(100)), id);
}

TEST_F(Tracking, ResultsAreShownHoweverLateTheyCome) {
    pass(not_inferred());
    Results late = results_of({person(100)});
    late.stages[0].late_from = SourceFrame{0, stamp_.pts_ns, stamp_.size};
    for (int frame = 0; frame < 300; ++frame)
        pass(not_inferred());
    EXPECT_THAT(pass(late).objects, SizeIs(1));
    EXPECT_THAT(pass(not_inferred()).objects, SizeIs(1));
}

TEST_F(Tracking, SeeksAndJumpsEndTracksButJitterDoesNot) {
    uint64_t id = id_of(person(100));
    for (const auto step : {-40ms, -100ms, 3000ms}) {
        wait(step);
        EXPECT_EQ(id_of(person(100)), id);
    }
    for (const auto step : {-5s, 3600s}) {
        wait(step);
        const uint64_t before = std::exchange(id, id_of(person(100)));
        EXPECT_GT(id, before);
    }
    tracker_.cut();
    EXPECT_THAT(pass(not_inferred()).objects, IsEmpty());
}

TEST_F(Tracking, FollowsAChangeOfSize) {
    const uint64_t id = walk();
    stamp_.size = {1280, 960};
    const auto objects = pass(not_inferred()).objects;
    ASSERT_THAT(objects, ElementsAre(is_object(0, 0.9F, {368, 240, 448, 400}, 2)));
    EXPECT_EQ(objects[0].track_id, id);
    EXPECT_NEAR(objects[0].trail.front().x, 200, 1);
}

TEST_F(Tracking, TrailCoversTheLastSeconds) {
    settings_.trail_ms = 500;
    walk();
    const auto trail = see({person(204)}).at(0).trail;
    EXPECT_NEAR(trail.front().x, 156, 4);
    EXPECT_NEAR(trail.back().x, 204, 1);
    EXPECT_EQ(trail.back().y, 200);
    settings_.trail_ms = 0;
    EXPECT_THAT(see({person(208)}).at(0).trail, IsEmpty());
}

TEST_F(Tracking, KeepsTwoModelsApart) {
    Object face = person(100, 200, 0.8F);
    face.stage = "faces";
    Results both = results_of({person(100), face});
    both.stages.push_back({"faces"});
    const auto first = pass(both).objects;

    both.objects = {face};
    both.stages[0].inferred = false;
    const auto second = pass(both).objects;
    ASSERT_THAT(second, SizeIs(2));
    for (const int index : {0, 1}) {
        EXPECT_EQ(second[index].track_id, first.at(index).track_id);
        EXPECT_EQ(second[index].predicted, index == 0);
    }
}

TEST_F(Tracking, SecondTrackerLeavesTrackedObjectsAlone) {
    Results results = pass(results_of({person(100)}));
    const auto id = results.objects.at(0).track_id;
    Tracker().track(results, stamp_, settings_);
    EXPECT_EQ(results.objects.at(0).track_id, id);
}

TEST_F(Tracking, DropsWhatIsNotANumberOrOutside) {
    const uint64_t id = walk();
    Object endless = person(0, 0, 0.5F);
    endless.box = {-INFINITY, 300, INFINITY, INFINITY};
    const auto objects =
        see({person(NAN), person(300, 200, NAN), person(204), person(-500), endless});
    EXPECT_THAT(objects, ElementsAre(is_object(0, 0.9F, person(204).box, 1),
                                     is_object(0, 0.5F, {0, 300, 640, 480})));
    EXPECT_EQ(objects.at(0).track_id, id);
}

TEST_F(Tracking, GivesEachIdOnceWhateverComes) {
    std::minstd_rand random(1);
    const auto one_of = [&](std::initializer_list<float> values) {
        return values.begin()[random() % values.size()];
    };
    for (int frame = 0; frame < 1000; ++frame) {
        std::vector<Object> objects(random() % 12);
        for (Object& object : objects) {
            const float x = one_of({-30, 0, 100, 101, 110, 130, 600, -1e30F});
            const float y = one_of({0, 100, 104, 120, 440});
            object = {{static_cast<int>(random() % 2), "",
                       one_of({0, 0.2F, 0.5F, 0.9F, 7, INFINITY}), "model"},
                      {x, y, x + one_of({1e-30F, 1, 40, 42, 2e30F}), y + one_of({1e-30F, 40, 80})}};
            object.embeddings.resize(random() % 2, {{one_of({0, 1, NAN}), one_of({-1, 1, 3e38F})}});
        }
        stamp_.period = std::chrono::microseconds(static_cast<int>(one_of({1, 4e4F, 4e4F, 1e6F})));
        std::set<uint64_t> ids;
        for (const Object& object : see(objects)) {
            ASSERT_TRUE(!object.box.empty() && std::isfinite(object.box.width()));
            ASSERT_TRUE(!object.track_id || ids.insert(*object.track_id).second);
        }
    }
}

TEST_F(Tracking, FollowsAThousandObjects) {
    stamp_.size = {4000, 4000};
    std::set<std::pair<uint64_t, uint64_t>> pairs;
    for (int frame = 0; frame < 10; ++frame) {
        std::vector<Object> crowd;
        for (int index = 0; index < 1000; ++index) {
            const int row = index / 40;
            crowd.push_back(person(50 + index % 40 * 30 + 3 * frame, 100 + row * 60));
            crowd.back().id = index;
        }
        for (const Object& object : see(crowd))
            pairs.emplace(object.id, object.track_id.value_or(0));
    }
    EXPECT_THAT(pairs, SizeIs(1000));
}

TEST_F(Tracking, CountsTheWeakestObjectsBeyondItsLimit) {
    std::vector<Object> heap(TrackSet::kMaxObjects, person(100));
    heap.insert(heap.begin(), 5, person(100, 200, 0.6F));
    pass(results_of(heap));
    const Results results = pass(results_of(heap));
    EXPECT_EQ(results.stages[0].dropped, 5);
    EXPECT_THAT(results.objects, SizeIs(TrackSet::kMaxObjects));
    EXPECT_EQ(results.objects.back().score, 0.9F);
}

} // namespace
} // namespace npu::test
