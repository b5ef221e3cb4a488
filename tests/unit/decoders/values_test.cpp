#include <random>

#include "decoders/common/at_least.h"
#include "support/checks.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::SizeIs;

void compare_with_plain_search(const SyntheticModel::Tensor& tensor, float threshold) {
    const TensorView view{&tensor.info, tensor.bytes.data()};
    const AtLeast test(tensor.info, threshold);
    const size_t count = tensor.info.element_count();
    size_t found = test.find(view.data, 0, count);
    for (size_t index = 0; index < count; ++index) {
        const float value = view.at(index);
        if (index == found) {
            ASSERT_GT(value, threshold - 0.02F) << index;
            found = test.find(view.data, index + 1, count);
        } else {
            ASSERT_LT(value, threshold) << index;
        }
    }
    EXPECT_EQ(found, count);
}

TEST(AtLeast, AgreesWithAPlainSearchForEveryTypeAndInstructionSet) {
    std::mt19937 random(1);
    std::normal_distribution<float> values(-4, 2);
    SyntheticModel model;
    for (const DataType type :
         {DataType::UInt8, DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64,
          DataType::Float16, DataType::BFloat16, DataType::Float32}) {
        const Quantization quantization{0.125F, type == DataType::UInt8 ? 140 : -3};
        auto& tensor = model.add({1, 3001}, type, is_integer(type) ? quantization : Quantization());
        for (int index = 0; index < 3001; ++index)
            tensor.set({0, index}, index == 3000 ? 2 : values(random));
    }
    for (const int64_t target : test::vector_targets()) {
        hwy::SetSupportedTargetsForTest(target);
        for (const auto& tensor : model.tensors) {
            for (const float threshold : {-INFINITY, -1.1F, 0.F, 0.25F, 2.F, 100.F}) {
                SCOPED_TRACE(concat(hwy::TargetName(target), ' ', name_of(tensor.info.type), ' ',
                                    threshold));
                compare_with_plain_search(tensor, threshold);
            }
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

SyntheticModel vector_of(const std::vector<float>& values, DataType type = DataType::Float32,
                         Quantization quantization = {}) {
    SyntheticModel model({224, 224});
    // As accelerators give it: each value in a padded row of its own.
    auto& tensor =
        model.add({1, static_cast<int64_t>(values.size()), 1, 1}, type, quantization, 16);
    for (int index = 0; index < static_cast<int>(values.size()); ++index)
        tensor.set({0, index}, values[index]);
    return model;
}

std::vector<Classification> classes_of(const SyntheticModel& model, const char* options = "") {
    return model.results(options, &classes_decoder()).classes;
}

std::vector<float> embedding_of(const SyntheticModel& model, bool normalize) {
    return model.results(normalize ? "normalize=true" : "", &embedding_decoder())
        .embeddings.at(0)
        .values;
}

auto is_class(int id, float score) {
    return testing::AllOf(testing::Field(&Classification::class_id, id),
                          testing::Field(&Classification::score, FloatNear(score, 0.005F)));
}

TEST(Classes, GetASoftmaxOnlyWhereTheModelLacksOne) {
    const auto best = ElementsAre(is_class(2, 0.7F), is_class(0, 0.2F));
    EXPECT_THAT(classes_of(vector_of({0.2F, 0.1F, 0.7F}), "top-k=2"), best);
    EXPECT_THAT(classes_of(vector_of({0.2F, 0.1F, 0.7F}, DataType::Int8, {1 / 127.F}),
                           "score-threshold=0.15"),
                best);
    EXPECT_THAT(classes_of(vector_of({200 + std::log(2.F), 200, 200 + std::log(7.F)}), "top-k=2"),
                best);
    EXPECT_THAT(classes_of(vector_of({std::log(3.F)})), ElementsAre(is_class(0, 0.75F)));
}

TEST(Classes, KeepIndependentProbabilitiesWhenTold) {
    SyntheticModel model = vector_of({0.9F, 0.9F, 0.1F});
    model.state("scores=probabilities");
    model.stated.labels = {{"a", "b", "c"}, "test"};
    const auto classes = classes_of(model, "top-k=2");
    EXPECT_THAT(classes, ElementsAre(is_class(0, 0.9F), is_class(1, 0.9F)));
    EXPECT_EQ(classes[1].label, "b");

    model.stated.labels->names.pop_back();
    EXPECT_THAT(error_of([&] { model.describe(); }), HasSubstr("2 names"));
}

TEST(Embedding, IsNormalisedOnRequest) {
    const SyntheticModel model = vector_of({3, -4}, DataType::Int8, {0.5F});
    EXPECT_THAT(embedding_of(model, false), ElementsAre(3, -4));
    EXPECT_THAT(embedding_of(model, true), ElementsAre(0.6F, -0.8F));
    EXPECT_THAT(embedding_of(vector_of({0, 0}), true), ElementsAre(0, 0));
    EXPECT_THAT(error_of([] { embedding_of(vector_of({1, NAN}), true); }), HasSubstr("nan"));
}

TEST(Decoders, NameTheRightOneForAnotherKindOfModel) {
    SyntheticModel detector;
    detector.add({1, 5, 8400});
    EXPECT_THAT(error_of([&] { classes_of(detector); }), HasSubstr("npuyolodecode"));

    SyntheticModel extractor = vector_of({1, 2, 3});
    extractor.state("family=embedding");
    EXPECT_THAT(error_of([&] { extractor.decode(); }), HasSubstr("npuembeddecode"));
    EXPECT_THAT(error_of([&] { classes_of(extractor); }), HasSubstr("npuembeddecode"));
    EXPECT_THAT(embedding_of(extractor, false), SizeIs(3));
}

} // namespace
} // namespace npu::test
