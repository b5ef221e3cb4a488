// Replays what fuzzing has found, from findings/TARGET/NAME.

#include <random>

#include "base/file.h"
#include "fuzz/target.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::fuzz {
namespace {

TEST(Findings, StayMended) {
    const std::string folder = test::path_in("GST_NPU_SOURCE_DIR", "tests/fuzz/findings");
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_directory())
            continue;
        const Target& target = *targets().at(entry.path().parent_path().filename());
        const MappedFile file(entry.path(), "finding");
        EXPECT_NO_THROW(accepts([&] { target.feed(file.bytes()); })) << entry.path();
        ++count;
    }
    EXPECT_GT(count, 0);
}

/// Tensors with no elements were once read as if they had some.
TEST(Findings, EmptyOutputsAreNoHead) {
    const auto task_of = [](const Dims& first, const Dims& second) {
        Signature signature = test::SyntheticModel({64, 64}).signature;
        signature.outputs = {TensorInfo::dense("", DataType::Int8, first),
                             TensorInfo::dense("", DataType::Int8, second)};
        return describe_model("", signature, {}).settings.text("task");
    };
    EXPECT_EQ(task_of({1, 64, 8, 8}, {1, 0, 8, 8}), "");
    EXPECT_EQ(task_of({1, 64, 8, 8}, {0, 3, 8, 8}), "");
    EXPECT_EQ(task_of({1, 37, 84}, {0, 32, 16, 16}), "detect");
}

/// As ONNX Runtime gives it. Only Clang's sanitiser sees an offset from null.
TEST(Findings, AnEmptyListMayHaveNoMemory) {
    test::SyntheticModel model({64, 64});
    model.add({5, 7});
    Outputs outputs = model.outputs();
    const TensorInfo empty = TensorInfo::dense("", DataType::Float32, {0, 7});
    outputs.tensors = {{&empty, nullptr}};
    EXPECT_TRUE(test::Stream(model).objects(outputs).empty());
}

TEST(Findings, AScaleMustBeAPositiveNumber) {
    for (const float scale : {0.F, -1.F, INFINITY, NAN}) {
        test::SyntheticModel model({64, 64});
        model.add({1, 5, 84}, DataType::Int8, {scale, 0});
        EXPECT_THAT(test::error_of([&] { model.describe(); }), testing::HasSubstr("the scale"));
    }
}

TEST(Decoders, KeepTheirPromisesForRandomModels) {
    for (int seed = 0; seed < 2000; ++seed) {
        std::mt19937 random(seed);
        std::string input(400, '\0');
        std::generate(input.begin(), input.end(), random);
        ASSERT_NO_THROW(accepts([&] { targets().at("decoders")->feed(input); })) << "seed " << seed;
    }
}

} // namespace
} // namespace npu::fuzz
