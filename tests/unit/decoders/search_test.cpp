#include <algorithm>
#include <random>
#include <tuple>

#include "decoders/common/at_least.h"
#include "decoders/yolo/candidates.h"
#include "decoders/yolo/contest.h"
#include "support/checks.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::test {
namespace {

template <typename Check>
void on_each_target(Check check) {
    for (const int64_t target : vector_targets()) {
        hwy::SetSupportedTargetsForTest(target);
        SCOPED_TRACE(hwy::TargetName(target));
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

/// A byte on the threshold, at a changing place among the greatest and least that miss it.
void find_each_level(DataType type) {
    const TensorInfo info = TensorInfo::dense("", type, {1});
    const int least = type == DataType::Int8 ? -128 : 0;
    for (int level = least + 1; level < least + 256; ++level) {
        std::vector<std::byte> bytes(1300);
        for (size_t index = 0; index < bytes.size(); ++index)
            bytes[index] = static_cast<std::byte>(index % 3 == 0 ? least : level - 1);
        const AtLeast test(info, level);
        const size_t from = level & 7;
        ASSERT_EQ(test.find(bytes.data(), from, bytes.size()), bytes.size()) << level;

        const size_t place = 5 * (level - least) + 7;
        for (const int value : {level, least + 255}) {
            bytes[place] = static_cast<std::byte>(value);
            ASSERT_EQ(test.find(bytes.data(), from, bytes.size()), place) << level;
        }
    }
}

TEST(Search, FindsABytePreciselyAtEveryThreshold) {
    on_each_target([] {
        find_each_level(DataType::Int8);
        find_each_level(DataType::UInt8);
    });
}

/// The gaps between the runs pass, and so does one element of one run.
void find_in_runs(DataType type, float threshold, int length) {
    constexpr int kRuns = 11;
    const TensorInfo info = TensorInfo::dense("", type, {1});
    const size_t width = size_of(type);
    const ptrdiff_t stride = (length + 3) * width;
    std::vector<std::byte> bytes(kRuns * stride - 3 * width);
    for (size_t offset = 0; offset < bytes.size(); offset += width)
        store_value(offset % stride < length * width ? threshold - 1 : threshold, type, {},
                    &bytes[offset]);

    const AtLeast test(info, threshold);
    const AtLeast::Runs runs{bytes.data(), static_cast<size_t>(length), kRuns, stride};
    ASSERT_EQ(test.skip_runs(runs, 0), runs.count);
    for (size_t run = 0; run < runs.count; ++run) {
        for (const int index : {0, length / 2, length - 1}) {
            std::byte* element = &bytes[run * stride + index * width];
            store_value(threshold, type, {}, element);
            ASSERT_EQ(test.skip_runs(runs, 0), run) << index;
            ASSERT_EQ(test.skip_runs(runs, run + 1), runs.count) << index;
            store_value(threshold - 1, type, {}, element);
        }
    }
}

TEST(Search, SkipsJustTheRunsInWhichNothingPasses) {
    on_each_target([] {
        for (const DataType type :
             {DataType::Int8, DataType::Int16, DataType::Float16, DataType::Float32}) {
            for (const int length : {1, 3, 16, 20, 64, 80, 200}) {
                SCOPED_TRACE(concat(name_of(type), " in runs of ", length));
                find_in_runs(type, 2, length);
                find_in_runs(type, -2, length);
            }
        }
    });
}

TEST(Search, GivesThousandsOfCandidatesByScoreAndThenByCell) {
    constexpr int kCells = 8400;
    SyntheticModel model;
    auto& tensor = model.add({1, 4 + 3, kCells});
    std::mt19937 random(1);
    std::vector<std::tuple<float, int, int>> expected;
    for (int cell = 0; cell < kCells; ++cell) {
        // Half of them tie with many others.
        const float score = (1000 + (cell % 2 ? random() % 9000 : random() % 9 * 1000)) / 1e4F;
        tensor.set({0, 4 + cell % 3, cell}, score);
        expected.emplace_back(-score, cell, cell % 3);
    }
    std::sort(expected.begin(), expected.end());

    const Outputs outputs = model.outputs();
    model.can_be_tried = false;
    const ModelFacts facts = model.describe().facts;
    const yolo::Head head = yolo::Contest(facts, {}).leader()->head;
    yolo::CandidateFinder finder;
    std::vector<std::tuple<float, int, int>> found;
    for (const yolo::Candidate& candidate : finder.find(head, head.grids, outputs.tensors, 0.05F))
        found.emplace_back(-candidate.score, candidate.cell, candidate.class_id);
    EXPECT_EQ(found, expected);
}

} // namespace
} // namespace npu::test
