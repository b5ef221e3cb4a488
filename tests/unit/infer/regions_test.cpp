// How a frame is cut into regions, and how what is found in them is joined.

#include "infer/regions.h"

#include <gmock/gmock.h>

#include "decoders/seams.h"
#include "support/checks.h"
#include "track/scout.h"

namespace npu::test {
namespace {

using testing::HasSubstr;

TEST(Rectangles, AreReadAsPeopleTypeThem) {
    for (const char* text :
         {"front door=1,2,30,40;5,6,7,8", " front door = 1, 2, 30, 40 ; 5 6 7 8 ;",
          "\"front door\"=1,2,30,40\r\n\r\n5,6,7,8\r\n"}) {
        const auto regions = parse_rectangles(text);
        ASSERT_EQ(regions.size(), 2U) << text;
        EXPECT_EQ(regions[0].name, "front door");
        EXPECT_EQ(regions[0].area, (Rect{1, 2, 30, 40}));
        EXPECT_EQ(regions[1].name, "region 1");
        EXPECT_EQ(regions[1].area, (Rect{5, 6, 7, 8}));
    }
}

TEST(Rectangles, WrongOnesAreQuoted) {
    for (const char* text : {"1,2,3", "1,2,3,4,5", "0,0,0,9", "-1,0,5,5", "0.1,0.1,0.5,0.5"})
        EXPECT_THAT(error_of([&] { parse_rectangles(text); }), HasSubstr(text));
}

class Crops : public testing::Test {
protected:
    Crops() {
        settings_.source = RegionSource::Objects;
        settings_.new_scout = [] {
            return [scout = Scout()](const Results& results, const SourceFrame& frame) mutable {
                return scout.find(results, frame, {});
            };
        };
    }

    /// Of a frame, at 25 a second, with one object that walks to the right.
    std::vector<Region> next(float score = 0.9F, uint64_t frames_late = 0) {
        const auto source = [](uint64_t number) {
            return SourceFrame{number, number * 40'000'000, {640, 480}};
        };
        Results results;
        results.stages = {{"first"}};
        if (frames_late > 0)
            results.stages[0].late_from = source(number_ - frames_late);
        const float x = 100 + 4 * (number_ - frames_late);
        results.objects = {{{0, "person", score, "first"}, {x, 100, x + 40, 180}, number_}};
        results.objects[0].hidden = is_hidden_;
        return finder_.find(settings_, source(number_++), model_, &results).regions;
    }

    size_t count_in(int frames, float score = 0.9F) {
        size_t count = 0;
        while (frames-- > 0)
            count += next(score).size();
        return count;
    }

    RegionSettings settings_;
    RegionFinder::Model model_{{128, 256}, 0, true};
    RegionFinder finder_;
    uint64_t number_ = 10;
    bool is_hidden_ = false;
};

TEST_F(Crops, ForATrackerAreTakenInDoubtAndAtEachRefresh) {
    EXPECT_EQ(count_in(5, 0.1F), 0U);
    EXPECT_EQ(count_in(20), 3U);
    EXPECT_EQ(count_in(50), 2U);
    settings_.refresh = {};
    EXPECT_EQ(count_in(10), 10U);
}

TEST_F(Crops, ForAModelWithoutEmbeddingsAreAllTaken) {
    model_.gives_embeddings = false;
    EXPECT_EQ(count_in(20), 20U);
}

TEST_F(Crops, OfLateResultsAreTakenWhereTheObjectIsNow) {
    settings_.refresh = {};
    for (int frame = 0; frame < 30; ++frame)
        next(0.9F, 5);
    EXPECT_NEAR(next(0.9F, 5).at(0).area.x, 260, 2);
}

TEST_F(Crops, OfAHiddenObjectAreNotTaken) {
    settings_.new_scout = nullptr;
    is_hidden_ = true;
    EXPECT_EQ(count_in(3), 0U);
}

TEST(Tiles, CoverThePictureWithTheOverlapAskedFor) {
    for (const Size& picture : {Size{3840, 2160}, Size{641, 2000}, Size{1279, 333}}) {
        for (const float overlap : {0.0F, 0.2F, 0.5F}) {
            auto tiles = cut_into_tiles(picture, {640, 640}, overlap);
            EXPECT_EQ(tiles.back().area.size(), picture);
            tiles.pop_back();
            Rect last{0, 0, 0, 0};
            for (const Region& tile : tiles) {
                const Rect& area = tile.area;
                EXPECT_EQ(area.size(), (Size{640, std::min(640, picture.height)}));
                const float step = 640 * (1 - overlap);
                EXPECT_LE(area.x - last.x, step);
                EXPECT_LE(area.y - last.y, step);
                last = area;
            }
            EXPECT_EQ(last.x + last.width, picture.width);
            EXPECT_EQ(last.y + last.height, picture.height);
        }
    }
}

TEST(Tiles, LeaveNoGapAtAnyWidth) {
    for (int width = 34; width < 400; ++width) {
        int covered = 0;
        auto tiles = cut_into_tiles({width, 33}, {33, 33}, 0);
        tiles.pop_back();
        for (const Region& tile : tiles) {
            ASSERT_LE(tile.area.x, covered) << width;
            covered = tile.area.x + tile.area.width;
        }
        EXPECT_EQ(covered, width);
    }
}

TEST(Tiles, APictureThatFitsOneIsSeenOnce) {
    EXPECT_EQ(cut_into_tiles({640, 480}, {640, 640}, 0.2F).size(), 1U);
}

Object seen(const Box& box, float score = 0.5F, int class_id = 0) {
    return {{class_id, "", score}, box};
}

std::vector<Object> merge(std::vector<Object> left, std::vector<Object> right,
                          std::vector<Object> whole = {}) {
    return merge_across_seams({{{0, 0, 100, 100}, std::move(left)},
                               {{80, 0, 100, 100}, std::move(right)},
                               {{0, 0, 180, 100}, std::move(whole)}},
                              {180, 100});
}

TEST(Seams, HalvesBecomeOneObjectWithTheBetterScore) {
    const auto objects = merge({seen({40, 10, 100, 50})}, {seen({80, 11, 150, 50}, 0.8F)});
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_FLOAT_EQ(iou(objects[0].box, {40, 10, 150, 50}), 1);
    EXPECT_EQ(objects[0].score, 0.8F);
}

TEST(Seams, AWholeSightingKeepsItsBox) {
    const auto objects = merge({seen({40, 10, 100, 60}, 0.9F)}, {}, {seen({42, 10, 150, 50})});
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_FLOAT_EQ(iou(objects[0].box, {42, 10, 150, 50}), 1);
}

TEST(Seams, ASliverGivesWayToTheTileThatShowsMore) {
    const auto objects = merge({seen({90, 10, 100, 50}, 0.9F, 5)}, {seen({90, 10, 140, 50})});
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_EQ(objects[0].class_id, 0);
}

TEST(Seams, NeighboursAndOtherClassesStayApart) {
    EXPECT_EQ(merge({seen({85, 10, 95, 30})}, {seen({85, 40, 95, 60})}).size(), 2U);
    EXPECT_EQ(merge({seen({85, 10, 95, 30})}, {seen({85, 10, 95, 30}, 0.5F, 1)}).size(), 2U);
    EXPECT_EQ(merge({seen({10, 10, 50, 50}), seen({12, 10, 52, 50})}, {}).size(), 2U);
}

} // namespace
} // namespace npu::test
