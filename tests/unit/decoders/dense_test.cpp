// Prior boxes, faces and NanoDet. Each box is worked out by hand from its family's formula.

#include "decoders/common/rivals.h"
#include "support/checks.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

/// Two by two cells of 32 pixels, with a square prior and a wide one.
constexpr char kPriors[] = "priors=2,2,32,32,0.5,20,20,40,10";
constexpr int kWideOfLastCell = 7;

SyntheticModel::Tensor& add_named(SyntheticModel& model, const char* name, Dims shape) {
    SyntheticModel::Tensor& tensor = model.add(std::move(shape));
    tensor.info.name = name;
    return tensor;
}

void set_row(SyntheticModel::Tensor& table, int row, std::initializer_list<float> values) {
    int column = 0;
    for (const float value : values)
        table.set({0, row, column++}, value);
}

SyntheticModel ssd(bool has_softmax) {
    SyntheticModel model({64, 64});
    set_row(model.add({1, 8, 4}), kWideOfLastCell, {-1, 2, 0, 5 * std::log(2.F)});
    auto& scores = model.add({1, 8, 3});
    for (int row = 0; row < 8; ++row)
        scores.set({0, row, 0}, has_softmax ? 1 : 9);
    if (has_softmax)
        set_row(scores, kWideOfLastCell, {0.1F, 0.1F, 0.8F});
    else
        set_row(scores, kWideOfLastCell, {-3, -3, std::log(8.F) - 3});
    model.state(kPriors);
    return model;
}

TEST(Ssd, MovesItsPriorsWithOrWithoutASoftmax) {
    for (const bool has_softmax : {false, true})
        EXPECT_THAT(ssd(has_softmax).decode(), ElementsAre(is_object(2, 0.8F, {24, 40, 64, 60})));
}

TEST(Ssd, TakesNamesWithOrWithoutTheBackgrounds) {
    for (const auto& names : {std::vector<std::string>{"cat", "dog"}, {"none", "cat", "dog"}}) {
        SyntheticModel model = ssd(true);
        model.stated.labels = {names, "the labels"};
        EXPECT_EQ(model.decode().at(0).label, "dog");
    }
}

TEST(Ssd, ClipsItsPriorsIfTheyWereTrainedSo) {
    SyntheticModel model = ssd(true);
    set_row(model.tensors[0], kWideOfLastCell, {0, 0, -5 * std::log(2.F), 0});
    model.state("priors=clip2,2,32,32,0.5,20,20,40,10");
    EXPECT_THAT(model.decode(), ElementsAre(is_object(2, 0.8F, {37, 43, 55, 53})));
}

TEST(Ssd, OfTensorFlowHasYFirstAndASigmoidForEachClass) {
    SyntheticModel model = ssd(false);
    model.state("family=tfssd");
    model.tensors[1].fill(-9);
    set_row(model.tensors[0], kWideOfLastCell, {2, -1, 5 * std::log(2.F), 0});
    set_row(model.tensors[1], kWideOfLastCell, {9, std::log(4.F), -9});
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 0.8F, {24, 40, 64, 60})));
}

TEST(Ssd, NamesThePriorsAndTheShapesThatDisagree) {
    SyntheticModel model = ssd(true);
    model.state("family=ssd priors=3,3,32,32,0.5,20,20");
    EXPECT_THAT(error_of([&] { model.decode(); }),
                AllOf(HasSubstr("9 priors"), HasSubstr("[1,8,4]")));
}

TEST(Ssd, ThatGivesOffsetsIsNotReadWithoutPriors) {
    SyntheticModel model = ssd(true);
    model.state("family=ssd priors=");
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("needs its priors"));
}

TEST(Ssd, ThatEndsInDetectionOutputNeedsNoSettings) {
    SyntheticModel model({200, 100});
    auto& list = model.add({1, 1, 3, 7});
    int column = 0;
    for (const float value : {0.F, 2.F, 0.9F, 0.1F, 0.2F, 0.5F, 0.6F})
        list.set({0, 0, 0, column++}, value);
    list.set({0, 0, 1, 0}, -1);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(2, 0.9F, {20, 20, 100, 60})));
    for (const auto& names :
         {std::vector<std::string>{"cat", "dog"}, {"__background__", "cat", "dog"}}) {
        model.stated.labels = {names, "the labels"};
        EXPECT_EQ(model.decode().at(0).label, "dog");
    }
}

TEST(RefineDet, MovesItsPriorsTwiceAndClipsThemBetween) {
    SyntheticModel model({64, 64});
    add_named(model, "arm_conf", {1, 8, 2});
    set_row(add_named(model, "arm_loc", {1, 8, 4}), kWideOfLastCell, {1, 0, 0, 0});
    set_row(add_named(model, "odm_loc", {1, 8, 4}), kWideOfLastCell, {-5, 0, 0, 0});
    auto& scores = add_named(model, "odm_conf", {1, 8, 2});
    for (int row = 0; row < 8; ++row)
        set_row(scores, row,
                {row == kWideOfLastCell ? 0.F : 1.F, row == kWideOfLastCell ? 1.F : 0.F});
    model.state(kPriors);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 1, {16, 43, 48, 53})));
}

TEST(MobileDet, HasNineAnchorsAndYFirst) {
    SyntheticModel model({128, 128});
    model.signature.layout = InputLayout::Planar;
    for (int cells = 16; cells >= 1; cells /= 2) {
        model.add({1, cells, cells, 9}, DataType::Int8, {0.125F, 0}).fill(-8);
        model.add({1, cells, cells, 36});
    }
    model.tensors[0].set({0, 5, 7, 1}, 2);
    model.tensors[1].set({0, 5, 7, 4}, 0.5F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.88F, {37.6F, 44, 82.4F, 66.4F})));
}

TEST(Scrfd, CountsFromACellsCorner) {
    SyntheticModel model({64, 64});
    for (const int values : {1, 4, 10}) {
        for (const int rows : {128, 32, 8})
            model.add({rows, values});
    }
    const int row = 2 * (2 * 4 + 1) + 1;
    model.tensors[1].set({row, 0}, 0.9F);
    for (int side = 0; side < 4; ++side)
        model.tensors[4].set({row, side}, 0.25F * (side + 1));
    model.tensors[7].set({row, 9}, 0.5F);
    const auto faces = model.decode();
    ASSERT_THAT(faces, ElementsAre(is_object(0, 0.9F, {12, 24, 28, 48})));
    EXPECT_EQ(faces[0].label, "face");
    ASSERT_THAT(faces[0].keypoints, SizeIs(5));
    EXPECT_EQ(faces[0].keypoints[4].at.y, 40);
}

TEST(RetinaFace, OfInsightFaceHasBothBackgroundsFirstAndTheLargerAnchor) {
    SyntheticModel model({64, 64});
    for (const int cells : {2, 4, 8}) {
        auto& scores = model.add({1, 4, cells, cells}, DataType::Int32, {1 / 4096.F, 0}, 16);
        for (int index = 0; index < 2 * cells * cells; ++index)
            scores.set({0, index % 2, index / 2 / cells, index / 2 % cells}, 1);
        model.add({1, 8, cells, cells});
        model.add({1, 20, cells, cells});
    }
    model.tensors[6].set({0, 0, 2, 3}, 0.1F);
    model.tensors[6].set({0, 2, 2, 3}, 0.9F);
    model.tensors[7].set({0, 0, 2, 3}, 0.25F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.9F, {24, 8, 56, 40})));
}

TEST(DenseBox, HasCornersInPixelsFromEachCell) {
    SyntheticModel model({64, 60});
    auto& boxes = model.add({1, 16, 16, 4}, DataType::Int8, {1, 0});
    auto& scores = model.add({1, 16, 16, 2}, DataType::Int8, {0.0625F, 0});
    scores.info.name = "pixel-conv-tiled_fixed";
    scores.set({0, 9, 5, 0}, -2);
    scores.set({0, 9, 5, 1}, 2);
    int side = 0;
    for (const float offset : {-10, -12, 14, 16})
        boxes.set({0, 9, 5, side++}, offset);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.98F, {10, 24, 34, 52})));
}

TEST(NanoDet, PlusHasOneTableAndCountsFromACellsCorner) {
    SyntheticModel model({128, 128});
    auto& table = model.add({1, 256 + 64 + 16 + 4, 3 + 32});
    for (int row = 0; row < 340; ++row) {
        for (int bin = 0; bin < 32; ++bin)
            table.set({0, row, 3 + bin}, bin % 8 == 2 ? 20 : -1);
    }
    table.set({0, 256 + 3 * 8 + 4, 1}, 0.7F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 0.7F, {32, 16, 96, 80})));
}

TEST(PicoDet, HasFourStridesAndTakesRgb) {
    SyntheticModel model({128, 128});
    for (const int values : {5, 32}) {
        for (const int rows : {256, 64, 16, 4})
            model.add({1, rows, values});
    }
    model.tensors[0].set({0, 8 * 16 + 8, 4}, 0.6F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(4, 0.6F, {40, 40, 96, 96})));
    EXPECT_EQ(model.describe().pixels.color_order, ColorOrder::Rgb);
}

TEST(PpYoloe, HasDistancesInStridesAndImageNetsNormalisation) {
    SyntheticModel model({128, 128});
    for (const int cells : {16, 8, 4}) {
        model.add({1, 4, cells, cells}).fill(1.5F);
        model.add({1, 7, cells, cells}).fill(-9);
    }
    model.tensors[3].set({0, 5, 3, 4}, std::log(4.F));
    model.state("family=PP-YOLOE");
    EXPECT_THAT(model.decode(), ElementsAre(is_object(5, 0.8F, {48, 32, 96, 80})));
    EXPECT_FLOAT_EQ(model.describe().pixels.mean[0], 123.675F);
}

TEST(Rivals, AreFoundInEveryRowOnEveryInstructionSet) {
    constexpr size_t kRows = 300;
    for (const int64_t target : vector_targets()) {
        hwy::SetSupportedTargetsForTest(target);
        for (size_t wanted = 0; wanted <= kRows; ++wanted) {
            std::vector<int8_t> pairs(2 * kRows + 2, -128);
            pairs[2 * wanted + 1] = wanted % 2 == 0 ? 127 : -123;
            ASSERT_EQ(rivals::skip_logit_pairs(pairs.data(), wanted / 3, kRows, 5), wanted);
            for (const size_t classes : {2, 3, 21}) {
                std::vector<float> scores((kRows + 1) * classes, 0.49F);
                for (size_t row = 0; row < kRows; ++row)
                    scores[row * classes] = 1;
                scores[wanted * classes + 1 + wanted % (classes - 1)] = 0.5F;
                ASSERT_EQ(
                    rivals::ProbabilitySearch(classes, 0.5F).skip(scores.data(), wanted / 3, kRows),
                    wanted);
            }
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

} // namespace
} // namespace npu::test
