// Raw heads without anchors.

#include "unit/decoders/raw_head.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(AnchorFree, EveryCutAndTypeGivesTheSameObjects) {
    for (const int bins : {1, 16, 17}) {
        for (const auto& parts : {std::vector{4 * bins, 80}, std::vector{4 * bins + 80}}) {
            for (const DataType type : {DataType::Float32, DataType::Float16, DataType::BFloat16,
                                        DataType::Int8, DataType::UInt8, DataType::Int32}) {
                for (const int variant : {0, 1, 2, 3}) {
                    SCOPED_TRACE(concat(join(parts, "+"), ' ', name_of(type), ' ', variant));
                    RawHead head({parts, variant % 2 == 1, type, variant < 2 ? 1 : 64});
                    if (parts[0] == 84)
                        head.state("class-count=80");
                    put_two_objects(head, bins, 80);
                    EXPECT_THAT(head.decode(), are_the_two_objects(80));
                }
            }
        }
    }
}

TEST(AnchorFree, DecodesTheShuffledOutputsOfYolov6mForTheDpu) {
    SyntheticModel model;
    model.signature.input = TensorInfo::dense("in", DataType::Int8, {1, 640, 640, 3}, {1 / 64.F});
    auto& boxes16 = model.add({1, 40, 40, 4}, DataType::Int8, {1 / 8.F});
    auto& classes32 = model.add({1, 20, 20, 80}, DataType::Int8, {1 / 16.F});
    auto& boxes32 = model.add({1, 20, 20, 4}, DataType::Int8, {1 / 8.F});
    auto& classes8 = model.add({1, 80, 80, 80}, DataType::Int8, {1 / 16.F});
    auto& boxes8 = model.add({1, 80, 80, 4}, DataType::Int8, {1 / 16.F});
    auto& classes16 = model.add({1, 40, 40, 80}, DataType::Int8, {1 / 16.F});
    for (auto* classes : {&classes8, &classes16, &classes32})
        classes->fill(kNothing);
    for (auto* boxes : {&boxes8, &boxes16, &boxes32})
        boxes->fill(2);
    classes8.set({0, 10, 70, 5}, logit(0.9F));
    classes16.set({0, 30, 4, 79}, logit(0.8F));
    classes32.set({0, 9, 9, 0}, logit(0.7F));

    EXPECT_THAT(model.decode(), ElementsAre(is_object(5, 0.9F, {548, 68, 580, 100}),
                                            is_object(79, 0.8F, {40, 456, 104, 520}),
                                            is_object(0, 0.7F, {240, 240, 368, 368})));
}

TEST(AnchorFree, NeedsNoSettingsForAClassCountThatShapesTell) {
    for (const int classes : {1, 3, 32, 51}) {
        RawHead head({{64, classes}});
        put_two_objects(head, 16, classes);
        EXPECT_THAT(head.decode(), are_the_two_objects(classes));
    }
}

TEST(AnchorFree, AsksForTheKeyThatSettlesAmbiguousShapes) {
    RawHead four({{64, 4}});
    put_two_objects(four, 16, 4);
    EXPECT_THAT(error_of([&] { four.decode(); }), HasSubstr("class-count"));
    four.stated.labels = {{"a", "b", "c", "d"}, "test"};
    EXPECT_THAT(four.decode(), are_the_two_objects(4));

    RawHead joined({{64 + 3}});
    put_two_objects(joined, 16, 3);
    EXPECT_THAT(error_of([&] { joined.decode(); }), HasSubstr("family"));
    joined.state("family=yolov8");
    EXPECT_THAT(joined.decode(), are_the_two_objects(3));

    RawHead alike({{64, 64}});
    put_two_objects(alike, 16, 64);
    alike.state("class-count=64");
    EXPECT_THAT(error_of([&] { alike.decode(); }), HasSubstr("score-outputs="));
    for (const int stride : {8, 16, 32})
        alike.stated.settings.set(role_key(alike.part(stride, 0).info.name), "boxes");
    EXPECT_THAT(alike.decode(), are_the_two_objects(64));
}

TEST(AnchorFree, DoesNotTakeTwentyClassesWithBinsForEightyWithout) {
    RawHead head({{64 + 20}});
    put_two_objects(head, 16, 20);
    EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("family"));
    head.state("family=yolov8");
    EXPECT_THAT(head.decode(), are_the_two_objects(20));
}

TEST(AnchorFree, LabelsThatAreOffByOneDoNotChangeTheReading) {
    for (const auto& [channels, labels] : {std::pair{84, 79}, {85, 81}, {144, 79}, {144, 81}}) {
        RawHead head({{channels}});
        head.stated.labels = {std::vector<std::string>(labels, "x"), "test"};
        EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr(concat(' ', labels, ' ')));
    }
}

TEST(AnchorFree, NoticesASigmoidThatIsAlreadyApplied) {
    RawHead head({{4, 2}});
    for (const int stride : {8, 16, 32})
        head.part(stride, 1).fill(0.01F);
    head.set_distances(32, 1, 1, 1, {1, 0.5, 2, 1});
    head.set(32, 1, 1, 5, 0.7F);
    EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.7F, {16, 32, 112, 80})));

    head.state("scores=logits");
    EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("scores=probabilities"));

    head.state("scores=probabilities");
    head.part(8, 1).fill(kNothing);
    EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("not a probability"));
}

TEST(RawYolox, DecodesAsThreeOrNineOutputs) {
    for (const auto& parts : {std::vector{85}, std::vector{4, 1, 80}}) {
        RawHead head({parts, true, DataType::Int8});
        int channel = 0;
        for (const float value : {0.5F, 0.25F, 0.F, 0.F, 7.F})
            head.set(16, 3, 2, channel++, value);
        head.set(16, 3, 2, 5 + 79, logit(0.5F));
        EXPECT_THAT(head.decode(), ElementsAre(is_object(79, 0.5F, {48, 28, 64, 44})));
        EXPECT_EQ(head.describe().pixels.resize, ResizeMode::TopLeft);
    }
}

} // namespace
} // namespace npu::test
