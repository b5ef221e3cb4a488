#include "model/input_format.h"
#include "model/notes.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

SyntheticModel with_output(Dims shape, Size input = {640, 640}) {
    SyntheticModel model(input);
    model.add(std::move(shape), DataType::Float16);
    return model;
}

TEST(Description, TellsFamiliesByShape) {
    struct Case {
        Dims shape;
        Size input;
        const char* family;
        int classes;
    };
    const Case cases[] = {
        {{1, 3549, 85}, {416, 416}, "yolox", 80},
        {{1, 8400, 6}, {640, 640}, "yolox", 1},
        {{1, 25200, 6}, {640, 640}, "yolov5", 1},
        {{1, 25500, 9}, {640, 640}, "yolov5", 4},
        {{1, 84, 8400}, {640, 640}, "yolov8", 80},
        {{1, 8400, 84}, {640, 640}, "yolov8", 80},
        {{1, 5, 5040}, {640, 384}, "yolov8", 1},
        {{1, 6, 8400}, {640, 640}, "yolov8", 2},
        {{1, 68, 8400, 1}, {640, 640}, "yolov8", 64},
        {{1, 300, 6}, {640, 640}, "yolov10", 0},
        {{1, 300, 6}, {320, 192}, "yolov10", 0},
        {{1, 100, 6}, {640, 640}, "yolov10", 0},
        {{1, 0, 6}, {640, 640}, "yolov10", 0},
        {{1, 1008, 85}, {128, 128}, "yolov5", 80},
        {{0, 7}, {640, 640}, "yolov7", 0},
    };
    for (const Case& entry : cases) {
        const Description model = with_output(entry.shape, entry.input).describe();
        ASSERT_TRUE(model.finds_objects()) << model.why_no_decoder;
        EXPECT_EQ(model.settings.text("family"), entry.family) << to_string(entry.shape);
        EXPECT_EQ(model.fit.class_count, entry.classes) << to_string(entry.shape);
    }
}

TEST(Description, DoesNotTakeOtherModelsForDetectors) {
    for (const Dims& shape : {Dims{1, 6}, Dims{1, 7}, Dims{1, 1, 6}})
        EXPECT_FALSE(with_output(shape).describe().finds_objects()) << to_string(shape);
}

TEST(Description, ReadsTheKeypointsOfAListFromItsMetadata) {
    SyntheticModel model = with_output({1, 300, 21});
    model.signature.metadata = {{"names", "{0: 'person'}"}};
    model.signature.metadata["kpt_shape"] = "[5, 3]";
    EXPECT_EQ(model.describe().settings.text("keypoints"), "5x3");
    EXPECT_EQ(model.describe().settings.text("task"), "pose");
}

TEST(Description, FollowsEachFamilysPreprocessingAndSaysSo) {
    const Description yolox = with_output({1, 3549, 85}, {416, 416}).describe();
    EXPECT_EQ(yolox.pixels,
              (PixelSettings{ColorOrder::Bgr, {0, 0, 0}, {1, 1, 1}, ResizeMode::TopLeft, 114}));
    EXPECT_THAT(
        Notes(yolox, {}).assumptions,
        AllOf(HasSubstr("color-order=bgr mean=0 scale=1 resize=top-left"), HasSubstr("COCO")));

    const Description v8 = with_output({1, 7, 8400}).describe();
    EXPECT_EQ(v8.pixels.resize, ResizeMode::Letterbox);
    EXPECT_FLOAT_EQ(v8.pixels.scale[0], 1 / 255.F);
    EXPECT_EQ(v8.label_of(2), "class 2");
}

TEST(Description, ReadsUltralyticsMetadataAndAssumesNothing) {
    SyntheticModel model = with_output({1, 8, 8400});
    model.signature.metadata = {
        {"stride", "32"},
        {"task", "detect"},
        {"names", R"({0: 'a: b', 1: "it's", 2: '猫\\', 3: '\u00e9\'"'})"},
    };
    EXPECT_THAT(model.describe().labels->names, ElementsAre("a: b", "it's", "猫\\", "é'\""));
    EXPECT_THAT(Notes(model.describe(), {}).assumptions, IsEmpty());

    model.stated.labels = {{"w", "x", "y", "z"}, "mine"};
    EXPECT_EQ(model.describe().label_of(3), "z");

    model.signature.metadata["task"] = "obb";
    EXPECT_THAT(model.describe().why_no_decoder, HasSubstr("task"));
}

TEST(Description, WrongLabelsDoNotBendTheHead) {
    SyntheticModel model = with_output({1, 84, 8400});
    model.stated.labels = {std::vector<std::string>(79, "x"), "labels.txt"};
    EXPECT_THAT(error_of([&] { model.describe(); }),
                AllOf(HasSubstr("79 names"), HasSubstr("80 classes")));
}

TEST(Description, AFamilyThatDoesNotFitQuotesBothShapes) {
    SyntheticModel model = with_output({1, 84, 8400});
    for (const char* family : {"yolov10", "yolov5", "yolox", "darknet"}) {
        model.state(concat("family=", family));
        EXPECT_THAT(error_of([&] { model.describe(); }),
                    AllOf(HasSubstr("N,"), HasSubstr("[1,84,8400]")));
    }
}

TEST(Description, NeverNormalisesAFusedModel) {
    SyntheticModel model = with_output({1, 84, 8400});
    model.signature.input.type = DataType::UInt8;
    model.signature.takes_raw_pixels = true;
    model.signature.color_order = ColorOrder::Bgr;
    model.state("color-order=rgb mean=9 scale=0.5 resize=stretch");
    EXPECT_EQ(model.describe().pixels,
              (PixelSettings{ColorOrder::Bgr, {0, 0, 0}, {1, 1, 1}, ResizeMode::Stretch, 114}));
}

TEST(Description, RefusesAColourOrderForYuv) {
    SyntheticModel model = with_output({1, 84, 8400});
    model.signature.layout = InputLayout::NV21;
    PixelHints overrides;
    overrides.color_order = ColorOrder::Bgr;
    EXPECT_THAT(error_of([&] { model.describe().pixels_with(overrides); }), HasSubstr("YUV"));
}

TEST(Description, RefusesANormalisationThatTheInputCannotHold) {
    SyntheticModel model = with_output({1, 84, 8400});
    model.signature.input.type = DataType::Int8;
    model.signature.input.quantization.scale = 1 / 127.F;
    const Description description = model.describe();
    EXPECT_NO_THROW(description.pixels_with({}));
    for (const float scale : {1.F, 1e-5F, 0.F}) {
        PixelHints overrides;
        overrides.scale = {scale, scale, scale};
        EXPECT_THAT(error_of([&] { description.pixels_with(overrides); }), HasSubstr("survives"));
    }
}

TEST(Description, WarnsWhenScoresShareTheBoxesQuantiser) {
    SyntheticModel model;
    model.add({1, 84, 8400}, DataType::Int8, {2.7F, -128});
    EXPECT_THAT(model.describe().warnings, ElementsAre(HasSubstr("share a quantiser")));
}

TEST(InputShape, SettlesDynamicSizes) {
    Settings stated;
    const auto choose = [&](Dims shape) {
        return choose_input_shape(TensorInfo::dense("x", DataType::Float32, std::move(shape)),
                                  stated);
    };
    EXPECT_THAT(choose({-1, 3, 256, 128}), ElementsAre(1, 3, 256, 128));
    EXPECT_THAT(choose({-1, 3, -1, -1}), ElementsAre(1, 3, 640, 640));

    stated.set("input-size", "320x192");
    EXPECT_THAT(choose({1, -1, -1, 3}), ElementsAre(1, 192, 320, 3));
    for (const Dims& shape : {Dims{1, 80}, Dims{1, 4, 64, 64}, Dims{1, 3, 9000, 9000}})
        EXPECT_THAT(error_of([&] { choose(shape); }), HasSubstr(to_string(shape)));
}

} // namespace
} // namespace npu::test
