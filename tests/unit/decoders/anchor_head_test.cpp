// Raw heads with anchors.

#include "unit/decoders/raw_head.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Box around(float x, float y, float width, float height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

TEST(Anchors, EachFamilyHasItsFormula) {
    const std::pair<const char*, Box> cases[] = {
        {"yolov3", around(76, 40, 31.5, 20)},
        {"yolov4", around(76.4F, 40, 31.5, 20)},
        {"yolov5", around(80, 40, 23.625, 20)},
    };
    for (const auto& [family, box] : cases) {
        RawHead head({{2 * 7}});
        head.state(concat("family=", family));
        head.state("anchors=1,1,2,2,3,3,10.5,20,5,5,6,6");
        put_anchor_object(head, 7);
        EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.5F, box)));
    }
}

/// As a network does, also where it sees nothing.
void centre_all_boxes(RawHead& head, const Cut& cut) {
    for (const int stride : {8, 16, 32}) {
        const int columns = RawHead::kInput.width / stride;
        for (int cell = 0; cell < columns * RawHead::kInput.height / stride; ++cell) {
            for (int value = 0; value < 3 * 4; ++value) {
                const auto [anchor, channel] = std::div(value, 4);
                head.set(stride, cell % columns, cell / columns,
                         channel + (cut.anchors == 1 ? 7 * anchor : 0), 0,
                         cut.anchors == 1 ? 0 : anchor);
            }
        }
    }
}

TEST(Anchors, EveryCutGivesTheSameObject) {
    const Cut cuts[] = {{{21}},
                        {{21}, true},
                        {{21}, false, DataType::Int32, 16},
                        {{7}, true, DataType::Float32, 1, 3},
                        {{4, 1, 2}, true, DataType::Float32, 1, 3}};
    for (const Cut& cut : cuts) {
        RawHead head(cut);
        centre_all_boxes(head, cut);
        put_anchor_object(head, cut.anchors == 1 ? 7 : 0, cut.anchors == 1 ? 0 : 1);
        EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("family"));
        head.state("family=yolov5");
        EXPECT_THAT(head.decode(),
                    ElementsAre(is_object(1, 0.5F, around(80, 40, 2.25F * 62, 45), 0.05F)));
    }
}

TEST(Anchors, AHeadMayHaveItsSigmoid) {
    RawHead head({{21}});
    head.state("family=yolov5");
    for (auto& tensor : head.tensors)
        tensor.fill(0.001F);
    int channel = 7;
    for (const float value : {0.75F, 0.5F, 0.75F, 0.5F, 0.5F, 0.F, 1.F})
        head.set(16, 4, 2, channel++, value);
    EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.5F, around(80, 40, 2.25F * 62, 45))));

    head.state("scores=probabilities");
    head.set(8, 0, 0, 0, -2);
    EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("lack the sigmoid"));
}

TEST(Anchors, TheTinyModelsMaskIsAssumedAndSettable) {
    RawHead head({{21}}, {16, 32});
    head.state("family=yolov4");
    put_anchor_object(head, 0);
    EXPECT_THAT(assumptions_of(head), HasSubstr("23,27,37,58,81,82,81,82"));
    EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.5F, around(76.2F, 40, 69, 27))));

    head.state("anchors=10,14,23,27,37,58,81,82,135,169,344,319");
    EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.5F, around(76.2F, 40, 30, 14))));
    head.state("anchors=10,14,23,27,37,58");
    EXPECT_THAT(error_of([&] { head.decode(); }), HasSubstr("3 anchors"));
}

TEST(Anchors, Yolov2CountsInCellsAndUsesASoftmax) {
    RawHead head({{7}}, {32});
    head.state("family=yolov2");
    head.state("anchors=1.5,2");
    int channel = 0;
    for (const float value : {0.F, 0.F, 0.F, 0.F, 9.F, -5.F, -5 + std::log(3.F)})
        head.set(32, 3, 1, channel++, value);
    EXPECT_THAT(head.decode(), ElementsAre(is_object(1, 0.75F, around(112, 48, 48, 64))));
}

/// As NNIE gives it: 20.12 fixed point, in rows that are padded to 32 bytes.
SyntheticModel::Tensor& add_nnie_head(SyntheticModel& model, const Dims& shape) {
    auto& tensor = model.add(shape, DataType::Int32, {1 / 4096.F}, 32);
    tensor.fill(-9);
    return tensor;
}

/// The fields of an object of the last class, as large as its anchor, in the middle of its cell.
std::vector<std::pair<int, float>> object_fields(int classes) {
    return {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 9}, {4 + classes, 9}};
}

TEST(NnieHeads, Yolov3HasThreePaddedHeadsCoarsestFirst) {
    SyntheticModel model({416, 416});
    model.state("family=yolov3");
    auto& coarsest = add_nnie_head(model, {1, 255, 13, 13});
    add_nnie_head(model, {1, 255, 26, 26});
    add_nnie_head(model, {1, 255, 52, 52});
    for (const auto& [field, value] : object_fields(80))
        coarsest.set({0, 85 + field, 6, 9}, value);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(79, 1, {226, 109, 382, 307})));
}

TEST(NnieHeads, AReshapedHeadGetsItsGridFromTheInput) {
    // The same cell count lies in different rows in a wide and in a tall input.
    for (const Size input : {Size{416, 224}, Size{224, 416}}) {
        for (const int classes : {1, 20, 80}) {
            SCOPED_TRACE(concat(input, " with ", classes));
            SyntheticModel model(input);
            add_nnie_head(model, {1, 3, 5 + classes, 52 * 28});
            auto& middle = add_nnie_head(model, {1, 3, 5 + classes, 26 * 14});
            add_nnie_head(model, {1, 3, 5 + classes, 13 * 7});
            for (const auto& [field, value] : object_fields(classes))
                middle.set({0, 2, field, 5 * (input.width / 16) + 8}, value);

            EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("Set family"));
            model.state("family=yolov5");
            EXPECT_THAT(model.decode(),
                        ElementsAre(is_object(classes - 1, 1, {106.5, 28.5, 165.5, 147.5})));
        }
    }
}

TEST(NnieHeads, AReshapedHeadOfAnotherInputIsRefused) {
    SyntheticModel model({416, 416});
    model.state("family=yolov5");
    for (const int cells : {6400, 1600, 400})
        add_nnie_head(model, {1, 3, 85, cells});
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("[1,3,85,6400]"));
}

TEST(NnieHeads, Yolov2RunsOnANonSquareGrid) {
    SyntheticModel model({640, 384});
    model.state("family=yolov2");
    model.state("anchors=1,1,2,2,3,3,4,4,1,0.5");
    auto& head = add_nnie_head(model, {1, 5 * 7, 12, 20});
    for (const auto& [field, value] : object_fields(2))
        head.set({0, 4 * 7 + field, 11, 19}, value);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 1, {608, 360, 640, 376})));
}

} // namespace
} // namespace npu::test
