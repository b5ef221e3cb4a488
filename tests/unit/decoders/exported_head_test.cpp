#include "preprocess/placement.h"
#include "support/checks.h"
#include "unit/decoders/detections.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Tensor = SyntheticModel::Tensor;

/// A YOLOv8 export for a 640x384 input.
class V8 : public testing::Test {
protected:
    static constexpr int kCells = 5040;

    V8() { put(0, {600, 10, 4, 4}, 0, 0); }

    void put(int cell, std::array<float, 4> centre_and_size, int class_id, float score) {
        for (int field = 0; field < 4; ++field)
            tensor.set({0, field, cell}, centre_and_size[field]);
        tensor.set({0, 4 + class_id, cell}, score);
    }

    SyntheticModel model{{640, 384}};
    Tensor& tensor = model.add({1, 4 + 3, kCells});
};

TEST_F(V8, FindsTheLastClassInTheLastCell) {
    put(kCells - 1, {100, 200, 40, 60}, 2, 0.9F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(2, 0.9F, {80, 170, 120, 230})));
}

TEST_F(V8, GivesABoxOnlyItsBestClass) {
    put(7, {100, 100, 20, 20}, 0, 0.6F);
    put(7, {100, 100, 20, 20}, 1, 0.8F);
    put(7, {100, 100, 20, 20}, 2, 0.8F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 0.8F, {90, 90, 110, 110})));
}

TEST_F(V8, SuppressesWithinAClassOnly) {
    put(1, {100, 100, 40, 40}, 0, 0.7F);
    put(2, {104, 100, 40, 40}, 0, 0.9F);
    put(3, {100, 100, 40, 40}, 1, 0.5F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.9F, {84, 80, 124, 120}),
                                            is_object(1, 0.5F, {80, 80, 120, 120})));
    EXPECT_THAT(model.decode("iou-threshold=0.9"), SizeIs(3));
    EXPECT_THAT(model.decode("iou-threshold=0.9 max-detections=2"), SizeIs(2));
    EXPECT_THAT(model.decode("iou-threshold=0.9 score-threshold=0.5"), SizeIs(3));
    EXPECT_THAT(model.decode("iou-threshold=0.9 score-threshold=0.5001"), SizeIs(2));
}

TEST_F(V8, KeepsTheChosenClasses) {
    model.stated.labels = {{"cat", "hot dog", "0"}, "test"};
    for (int id = 0; id < 3; ++id)
        put(1 + id, {100.F + 100 * id, 100, 20, 20}, id, 0.9F - 0.1F * id);
    const auto ids_with = [&](const char* classes) {
        std::vector<int> ids;
        Settings options;
        options.set("classes", classes);
        Stream stream(model);
        stream.decoding.set_options(options);
        for (const Object& object : stream.objects(model.outputs()))
            ids.push_back(object.class_id);
        return ids;
    };
    EXPECT_THAT(ids_with(" Hot Dog ; cat,"), ElementsAre(0, 1));
    EXPECT_THAT(ids_with("1"), ElementsAre(1));
    EXPECT_THAT(ids_with("0"), ElementsAre(2));
    EXPECT_THAT(error_of([&] { ids_with("dgo"); }), HasSubstr("\"dgo\""));
    EXPECT_THAT(error_of([&] { ids_with("3"); }), HasSubstr("\"3\""));
}

TEST_F(V8, ClipsABoxThatEndsInThePaddingAndDropsOneInsideIt) {
    // 1920x1080 becomes rows 12 to 372.
    put(1, {320, 352.4F, 100, 40}, 0, 0.9F);
    put(2, {320, 6, 100, 10}, 0, 0.8F);
    Outputs outputs = model.outputs();
    outputs.placement = place({0, 0, 1920, 1080}, 1, {640, 384}, ResizeMode::Letterbox);
    EXPECT_THAT(Stream(model).objects(outputs),
                ElementsAre(is_object(0, 0.9F, {810, 961.2F, 1110, 1080})));
}

TEST_F(V8, IgnoresWhatIsNotANumber) {
    put(1, {NAN, 100, 20, 20}, 0, 0.9F);
    put(2, {100, 100, 20, 20}, 0, NAN);
    put(3, {100, 100, -20, 20}, 0, 0.9F);
    EXPECT_THAT(model.decode("score-threshold=0"), IsEmpty());
}

TEST_F(V8, NoticesNormalisedCoordinates) {
    put(0, {0.5F, 0.5F, 0.25F, 0.5F}, 1, 0.9F);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 0.9F, {240, 96, 400, 288})));
    model.state("coordinates=pixels");
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("coordinates=normalized"));
}

TEST_F(V8, NeedsTheClassCountWhenUnknownValuesFollow) {
    put(1, {100, 100, 20, 20}, 0, 0.9F);
    tensor.set({0, 5, 1}, 104);
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("not supported"));
    model.state("class-count=1");
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.9F, {90, 90, 110, 110})));
}

TEST(V5, MultipliesObjectnessAndClass) {
    for (const DataType type : {DataType::Float32, DataType::Float16}) {
        SyntheticModel model({320, 320});
        Tensor& tensor = model.add({1, 6300, 7}, type);
        set_row(tensor, 6299, {100, 200, 40, 60, 0.8F, 0.1F, 0.5F});
        set_row(tensor, 5, {300, 200, 40, 60, 0.4F, 0.4F, 0.1F});
        EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 0.4F, {80, 170, 120, 230})));
    }
}

TEST(Yolox, PlacesEachRowOnItsOwnGrid) {
    SyntheticModel model({320, 192});
    Tensor& tensor = model.add({1, 40 * 24 + 20 * 12 + 10 * 6, 6});
    set_row(tensor, 2 * 40 + 30, {0.5F, 0.25F, std::log(2.F), 0, 1, 0.9F});
    set_row(tensor, 960 + 240 + 3 * 10 + 7, {0, 0.5F, 0, std::log(3.F), 0.8F, 1});
    EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.9F, {236, 14, 252, 22}),
                                            is_object(0, 0.8F, {208, 64, 240, 160})));
}

TEST(Yolox, IsToldFromDecodedRowsByTheirValues) {
    SyntheticModel model({320, 320});
    Tensor& tensor = model.add({1, 2100, 6});
    set_row(tensor, 9, {300, 200, 40, 60, 1, 0.9F});
    EXPECT_EQ(model.describe().settings.text("family"), "yolox-decoded");
    for (int row = 0; row < 2100; ++row)
        tensor.set({0, row, 4}, 1);
    EXPECT_EQ(model.describe().settings.text("family"), "yolov6");
    model.state("family=yolox");
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("not those of yolox"));

    for (const char* family : {"yolov6", "yolox-decoded"}) {
        model.state(concat("family=", family));
        EXPECT_THAT(model.decode(), ElementsAre(is_object(0, 0.9F, {280, 170, 320, 230})));
    }
}

TEST(EndToEnd, KeepsOverlapsThatTheModelChose) {
    SyntheticModel model;
    Tensor& tensor = model.add({1, 300, 6});
    set_row(tensor, 0, {10, 20, 110, 220, 0.9F, 79});
    set_row(tensor, 1, {11, 20, 110, 220, 0.8F, 79});
    EXPECT_THAT(model.decode(), ElementsAre(is_object(79, 0.9F, {10, 20, 110, 220}),
                                            is_object(79, 0.8F, {11, 20, 110, 220})));

    model.stated.labels = {std::vector<std::string>(79, "x"), "labels.txt"};
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("79 names"));
    model.stated.labels.reset();
    model.can_be_tried = false;
    set_row(tensor, 0, {10, 20, 110, 220, 0.9F, 0.4F});
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("whole numbers"));
}

TEST(EndToEnd, ASpeckInTheCornerDoesNotEndAStreamInPixels) {
    SyntheticModel model;
    Tensor& tensor = model.add({1, 300, 6});
    const Outputs outputs = model.outputs();
    Stream decoder(model);
    set_row(tensor, 0, {10, 20, 110, 220, 0.9F, 0});
    decoder.objects(outputs);
    set_row(tensor, 0, {0, 0, 1, 1, 0.9F, 0});
    EXPECT_THAT(decoder.objects(outputs), ElementsAre(is_object(0, 0.9F, {0, 0, 1, 1})));
}

TEST(EndToEnd, FollowsAListOfAnyLength) {
    SyntheticModel empty;
    empty.add({0, 7});
    Stream decoder(empty);
    const Outputs none = empty.outputs();
    EXPECT_THAT(decoder.objects(none), IsEmpty());

    SyntheticModel longer;
    set_row(longer.add({2, 7}), 1, {0, 10, 20, 110, 220, 3, 0.9F});
    const Outputs some = longer.outputs();
    EXPECT_THAT(decoder.objects(some), ElementsAre(is_object(3, 0.9F, {10, 20, 110, 220})));
    EXPECT_THAT(decoder.objects(none), IsEmpty());
}

} // namespace
} // namespace npu::test
