// YOLO heads as NNIE gives them: 20.12 fixed point, in rows that are padded to 32 bytes.

#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SyntheticModel::Tensor& add_head(SyntheticModel& model, const Dims& shape) {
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
    model.hints.family = Family::Yolov3;
    auto& coarsest = add_head(model, {1, 255, 13, 13});
    add_head(model, {1, 255, 26, 26});
    add_head(model, {1, 255, 52, 52});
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
            add_head(model, {1, 3, 5 + classes, 52 * 28});
            auto& middle = add_head(model, {1, 3, 5 + classes, 26 * 14});
            add_head(model, {1, 3, 5 + classes, 13 * 7});
            for (const auto& [field, value] : object_fields(classes))
                middle.set({0, 2, field, 5 * (input.width / 16) + 8}, value);

            EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("Set family"));
            model.hints.family = Family::Yolov5;
            EXPECT_THAT(model.decode(),
                        ElementsAre(is_object(classes - 1, 1, {106.5, 28.5, 165.5, 147.5})));
        }
    }
}

TEST(NnieHeads, AReshapedHeadOfAnotherInputIsRefused) {
    SyntheticModel model({416, 416});
    model.hints.family = Family::Yolov5;
    for (const int cells : {6400, 1600, 400})
        add_head(model, {1, 3, 85, cells});
    EXPECT_THAT(error_of([&] { model.decode(); }), HasSubstr("[1,3,85,6400]"));
}

TEST(NnieHeads, Yolov2RunsOnANonSquareGrid) {
    SyntheticModel model({640, 384});
    model.hints.family = Family::Yolov2;
    model.hints.anchors = {1, 1, 2, 2, 3, 3, 4, 4, 1, 0.5};
    auto& head = add_head(model, {1, 5 * 7, 12, 20});
    for (const auto& [field, value] : object_fields(2))
        head.set({0, 4 * 7 + field, 11, 19}, value);
    EXPECT_THAT(model.decode(), ElementsAre(is_object(1, 1, {608, 360, 640, 376})));
}

} // namespace
} // namespace npu::test
