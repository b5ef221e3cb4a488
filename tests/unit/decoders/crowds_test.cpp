// Suppression among many boxes, and the limits on a frame's objects.

#include <random>

#include "decoders/common/suppressor.h"
#include "decoders/yolo/contest.h"
#include "decoders/yolo/head_decoder.h"
#include "unit/decoders/detections.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::IsEmpty;
using testing::SizeIs;

using Tensor = SyntheticModel::Tensor;
using Values = std::vector<float>;

std::vector<OrientedBox> crowd(bool oriented) {
    std::mt19937 random(2);
    const auto between = [&](float least, float most) {
        return std::uniform_real_distribution<float>(least, most)(random);
    };
    std::vector<OrientedBox> boxes;
    while (boxes.size() < 1000) {
        const Point centre{between(-50, 300), between(-50, 300)};
        const Point half{std::exp2(between(-2, 7)), std::exp2(between(-2, 7))};
        const float angle = between(-3, 3);
        for (int copy = 0; copy < 10; ++copy) {
            const float spread = 0.01F * copy * copy;
            const auto side = [&](float at, float reach) {
                return at + reach * (1 + between(-spread, 2 * spread));
            };
            boxes.push_back({{side(centre.x, -half.x), side(centre.y, -half.y),
                              side(centre.x, half.x), side(centre.y, half.y)},
                             oriented ? angle + between(0, spread) : 0});
        }
    }
    std::shuffle(boxes.begin(), boxes.end(), random);
    return boxes;
}

TEST(Suppression, EqualsComparingAllPairs) {
    Suppressor suppressor;
    for (const bool oriented : {false, true}) {
        const auto boxes = crowd(oriented);
        for (const float threshold : {0.F, 0.05F, 0.45F, 0.7F, 0.95F}) {
            suppressor.start(boxes.size(), threshold, oriented);
            std::vector<std::pair<Box, BoxGaussian>> kept;
            for (const OrientedBox& box : boxes) {
                const std::pair next(box.bounds(), BoxGaussian(box));
                const bool is_free = std::none_of(kept.begin(), kept.end(), [&](const auto& old) {
                    const float upright = iou(old.first, next.first);
                    return upright > 0 &&
                           (oriented ? old.second.overlap(next.second) : upright) > threshold;
                });
                ASSERT_EQ(suppressor.admit(0, box), is_free) << oriented << ' ' << threshold;
                if (is_free)
                    kept.push_back(next);
            }
            EXPECT_LT(kept.size(), boxes.size());
        }
    }
}

/// More than users may ask for, to reach the limits behind that one.
const DecodeOptions kAllObjects{0.25F, 0.45F, 100'000};

/// Past the checks of the first frames, which take a flood for a misreading.
Results decode_later_frame(SyntheticModel& model, const DecodeOptions& options) {
    model.can_be_tried = false;
    const ModelFacts facts = model.describe().facts;
    const yolo::Contest contest(facts, yolo::Hints(facts));
    return yolo::HeadDecoder(facts, contest.leader()->head).decode(model.outputs(), options);
}

/// Scores fall from each row to the next. `box_of` gives a centre and a size.
template <typename BoxOf>
Results decode_rows(int count, const DecodeOptions& settings, BoxOf box_of, bool masks = false) {
    SyntheticModel model({1280, 1280});
    model.state("family=yolov5");
    Tensor& rows = model.add({1, count, masks ? 8 : 6});
    if (masks)
        model.add({1, 2, 320, 320}).fill(1);
    for (int index = 0; index < count; ++index) {
        Values row = box_of(index);
        row.insert(row.end(), {1, 1 - index / 65536.F});
        if (masks)
            row.push_back(1);
        set_row(rows, index, row);
    }
    Results results = decode_later_frame(model, settings);
    EXPECT_EQ(results.objects.back().score, 1 - (results.objects.size() - 1) / 65536.F)
        << "The best were not the ones kept.";
    return results;
}

Values on_a_lattice(int index) {
    const auto [row, column] = std::div(index, 200);
    return {6.F * column + 3, 6.F * row + 3, 6, 6};
}

TEST(Candidates, ReachBelowTheThresholdAndChangeNoObject) {
    SyntheticModel model({1280, 1280});
    model.state("family=yolov5");
    Tensor& rows = model.add({1, 1000, 6});
    set_row(rows, 0, {900, 900, 40, 40, 1, 0.9F});
    set_row(rows, 1, {902, 900, 40, 40, 1, 0.2F}); // The object suppresses it.
    set_row(rows, 2, {200, 200, 40, 40, 1, 0.15F});
    set_row(rows, 3, {202, 200, 40, 40, 1, 0.12F}); // The one before suppresses it.
    set_row(rows, 4, {400, 400, 40, 40, 1, 0.09F});

    Stream stream(model, "max-detections=1");
    stream.decoding.list_candidates();
    const Results results = stream.decode(model.outputs());
    EXPECT_THAT(results.objects, SizeIs(1));
    EXPECT_EQ(results.stages.at(0).dropped, 0);
    Values lefts;
    for (const StageReport::Candidate& candidate : results.stages[0].candidates)
        lefts.push_back(candidate.box.x1);
    EXPECT_THAT(lefts, testing::ElementsAre(880, 180));
}

TEST(Limits, AThousandMasksAreWithinThem) {
    const Results results = decode_rows(1000, kAllObjects, on_a_lattice, true);
    ASSERT_THAT(results.objects, SizeIs(1000));
    EXPECT_EQ(mask_cells_of(results.objects.back()), 36);
    EXPECT_THAT(results.stages, IsEmpty());
}

TEST(Limits, ObjectsBeyondMaxDetectionsAreCounted) {
    const Results results = decode_rows(1000, {}, on_a_lattice);
    EXPECT_THAT(results.objects, SizeIs(300));
    EXPECT_EQ(results.stages.at(0).dropped, 700);
}

TEST(Limits, CandidatesBeyondThirtyThousandAreCounted) {
    const Results results = decode_rows(30'123, kAllObjects, on_a_lattice);
    EXPECT_THAT(results.objects, SizeIs(30'000));
    EXPECT_EQ(results.stages.at(0).dropped, 123);
}

TEST(Limits, APileOfSliversIsCutShortAndCounted) {
    const auto sliver = [](int index) { return Values{640, 100 + index / 256.F, 1200, 1 / 512.F}; };
    const Results results = decode_rows(30'000, kAllObjects, sliver);
    EXPECT_THAT(results.objects, SizeIs(AllOf(testing::Gt(4000), testing::Lt(5000))));
    EXPECT_EQ(results.objects.size() + results.stages.at(0).dropped, 30'000U);
}

TEST(Limits, MasksMayCoverTheInputAHundredTimes) {
    SyntheticModel model({160, 96});
    Tensor& rows = model.add({1, 300, 8});
    model.add({1, 2, 24, 40});
    for (int index = 0; index < 300; ++index)
        set_row(rows, index, {0, 0, 160, 48, 0.5F + index / 1024.F, index + 0.F, 1});
    const Results results = decode_later_frame(model, {});
    ASSERT_THAT(results.objects, SizeIs(200));
    EXPECT_EQ(results.objects.back().score, 0.5F + 100 / 1024.F);
    EXPECT_EQ(results.stages.at(0).dropped, 100);
}

TEST(Limits, BoxesThatAreInfiniteOrOutsideAreIgnored) {
    const Values rows[] = {{640, 640, 20, 20},    {INFINITY, 9, 20, 20}, {9, 9, INFINITY, 20},
                           {9, 9, 3e38F, 3e38F},  {-500, 9, 20, 20},     {9, 1e9F, 20, 20},
                           {9, 9, 1e-30F, 1e-30F}};
    const auto row = [&](int index) { return rows[index]; };
    EXPECT_THAT(decode_rows(std::size(rows), {}, row, true).objects, SizeIs(1));
}

} // namespace
} // namespace npu::test
