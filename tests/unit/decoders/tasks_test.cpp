// Masks, keypoints and oriented boxes of exported models.

#include <random>

#include "decoders/common/suppressor.h"
#include "preprocess/placement.h"
#include "support/checks.h"
#include "unit/decoders/detections.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Tensor = SyntheticModel::Tensor;
using Values = std::vector<float>;

constexpr Size kInput{160, 96};
constexpr Rect kPhoto{0, 0, 640, 320}; ///< A quarter of its size fills the rows 8 to 88.
constexpr float kQuarterTurn = 1.57079633F;

enum class Form { Columns, RowsWithObjectness, Selected };

/// An export with two classes and one object, whose centre is (100, 40) and whose size is 40x20.
class Export : public SyntheticModel {
public:
    Export(Form form, const Values& extras, const std::string& task, Size unit = {1, 1})
        : SyntheticModel(kInput) {
        state(concat("task=", task, " coordinates=", unit.width > 1 ? "normalized" : "pixels"));
        const bool has_corners = form == Form::Selected && task != "obb";
        Values row = has_corners ? Values{80, 30, 120, 50} : Values{100, 40, 40, 20};
        for (int field = 0; field < 4; ++field)
            row[field] /= field % 2 == 0 ? unit.width : unit.height;
        const Values scores = form == Form::Selected  ? Values{0.9F, 1}
                              : form == Form::Columns ? Values{0, 0.9F}
                                                      : Values{1, 0, 0.9F};
        row.insert(row.end(), scores.begin(), scores.end());
        row.insert(row.end(), extras.begin(), extras.end());

        const int width = row.size();
        if (form != Form::Columns) {
            set_row(add({1, form == Form::Selected ? 300 : 3 * kCells, width}), 7, row);
            return;
        }
        Tensor& tensor = add({1, width, kCells});
        for (int field = 0; field < width; ++field)
            tensor.set({0, field, 7}, row[field]);
    }

    std::vector<Object> decode_photo() const {
        Outputs placed = outputs();
        placed.placement = place(kPhoto, 1, kInput, ResizeMode::Letterbox);
        return Stream(*this).objects(placed);
    }

private:
    static constexpr int kCells = 20 * 12 + 10 * 6 + 5 * 3;
};

constexpr Form kForms[] = {Form::Columns, Form::RowsWithObjectness, Form::Selected};

auto is_the_object() {
    return is_object(1, 0.9F, {320, 88, 480, 168});
}

TEST(Keypoints, LeaveTheLetterboxInEveryForm) {
    for (const Form form : kForms) {
        Export model(form, {90, 35, 0.75F, 170, 2, 0.25F}, "pose");
        model.state("keypoints=2x3");
        const auto objects = model.decode_photo();
        ASSERT_THAT(objects, ElementsAre(is_the_object()));
        EXPECT_THAT(objects[0].keypoints,
                    ElementsAre(is_keypoint({360, 108}, 0.75F), is_keypoint({640, 0}, 0.25F)));
    }
}

TEST(Keypoints, MayBeNormalisedAndLackAScore) {
    for (const Form form : kForms) {
        Export model(form, {0.5F, 0.25F}, "pose", kInput);
        model.state("keypoints=1x2");
        const auto objects = model.decode_photo();
        ASSERT_THAT(objects, ElementsAre(is_the_object()));
        EXPECT_THAT(objects[0].keypoints, ElementsAre(is_keypoint({320, 64}, 1)));
    }
}

TEST(Keypoints, ThatAreNotNumbersScoreNothing) {
    Export model(Form::Selected, {NAN, 35, 1, 90, INFINITY, 1, 90, 35, NAN}, "pose");
    model.state("keypoints=3x3");
    EXPECT_THAT(model.decode().at(0).keypoints,
                AllOf(SizeIs(3), testing::Each(is_keypoint({}, 0))));
}

TEST(Keypoints, AreNotMadeOfClassScores) {
    Export model(Form::Columns, {0.1F, 0.2F, 0.3F}, "pose");
    model.state("keypoints=1x3");
    EXPECT_THAT(error_of([&] { model.decode(); }),
                HasSubstr("not in the coordinates of its boxes"));
}

TEST(OrientedBoxes, TurnClockwiseInEveryForm) {
    for (const Form form : kForms) {
        for (const Size unit : {Size{1, 1}, kInput}) {
            EXPECT_THAT(
                Export(form, {kQuarterTurn}, "obb", unit).decode_photo(),
                ElementsAre(AllOf(is_object(1, 0.9F, {360, 48, 440, 208}),
                                  has_corners({{{440, 48}, {440, 208}, {360, 208}, {360, 48}}}))));
        }
    }
}

TEST(OrientedBoxes, WithoutAFiniteAngleAreIgnored) {
    for (const float angle : {NAN, INFINITY})
        EXPECT_THAT(Export(Form::Columns, {angle}, "obb").decode(), IsEmpty());
}

TEST(OrientedBoxes, AreToldByAnAngleThatIsNoScore) {
    for (const Form form : {Form::Columns, Form::Selected}) {
        Export model(form, {kQuarterTurn}, "obb");
        model.state("task=");
        EXPECT_TRUE(model.decode().at(0).corners);
    }
}

TEST(OrientedBoxes, OverlapByTheirTurnedShapes) {
    const Box bar{0, 45, 100, 55};
    Suppressor suppressor;
    suppressor.start(3, 0.45F, true);
    EXPECT_TRUE(suppressor.admit(0, {bar, kQuarterTurn / 2}));
    EXPECT_TRUE(suppressor.admit(0, {bar, -kQuarterTurn / 2})) << "It has the same bounds.";
    EXPECT_FALSE(suppressor.admit(0, {bar, kQuarterTurn * 2.52F}));

    // Equal squares side by side are 1.5 apart, by Bhattacharyya's measure.
    EXPECT_NEAR(
        BoxGaussian(OrientedBox{{0, 0, 8, 8}}).overlap(BoxGaussian(OrientedBox{{8, 0, 16, 8}})),
        1 - std::sqrt(1 - std::exp(-1.5)), 1e-6);
}

/// The whole sum of the planes, read between its cells at one point of the input.
float logit_at(const TensorView& planes, const Values& weights, Point point) {
    const Size size{kInput.width / 4, kInput.height / 4};
    const float x = std::clamp(point.x / 4 - 0.5F, 0.F, size.width - 1.F);
    const float y = std::clamp(point.y / 4 - 0.5F, 0.F, size.height - 1.F);
    float sum = 0;
    for (int row = y; row < y + 1; ++row) {
        for (int column = x; column < x + 1; ++column) {
            const float share = (1 - std::abs(row - y)) * (1 - std::abs(column - x));
            for (size_t plane = 0; share > 0 && plane < weights.size(); ++plane)
                sum += share * weights[plane] *
                       planes.at((plane * size.height + row) * size.width + column);
        }
    }
    return sum;
}

int wrong_cells(const Segmentation& mask, const Outputs& outputs, const Values& weights) {
    const Box box =
        Transform::between(outputs.placement.source, outputs.placement.target)(mask.box);
    const Size& size = mask.map->size;
    int wrong = 0;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const float logit = logit_at(outputs.tensors[1], weights,
                                         {box.x1 + (x + 0.5F) * box.width() / size.width,
                                          box.y1 + (y + 0.5F) * box.height() / size.height});
            wrong += std::abs(logit) > 0.001F && mask.map->row(y)[x] != (logit > 0);
        }
    }
    return wrong;
}

void add_noise_planes(SyntheticModel& model, int count, DataType type = DataType::Float32,
                      Quantization quantization = {}) {
    std::mt19937 random(1);
    Tensor& planes = model.add({1, count, 24, 40}, type, quantization, 64);
    for (int index = 0; index < count * 24 * 40; ++index)
        planes.set({0, index / 960, index / 40 % 24, index % 40},
                   std::uniform_real_distribution<float>(-2, 2)(random));
}

TEST(Masks, EqualTheWholeProductForEveryTypeAndScale) {
    const Values weights{0.5F, -1, 0.25F, 2, -0.75F, 1};
    const std::pair<DataType, Quantization> types[] = {{DataType::Float32, {}},
                                                       {DataType::Float16, {}},
                                                       {DataType::Int8, {0.05F, -20}},
                                                       {DataType::UInt8, {0.05F, 130}},
                                                       {DataType::Int32, {1 / 4096.F}}};
    for (const auto& [type, quantization] : types) {
        SyntheticModel model(kInput);
        Tensor& rows = model.add({1, 300, 12});
        add_noise_planes(model, weights.size(), type, quantization);
        int count = 0;
        for (Values row : {Values{20.3F, 30.7F, 61.1F, 55.5F}, Values{-9, -9, 200, 200},
                           Values{159.5F, 47, 170, 47.2F}}) {
            row.insert(row.end(), {0.9F, 0});
            row.insert(row.end(), weights.begin(), weights.end());
            set_row(rows, count++, row);
        }

        for (const Rect& source : {kPhoto, Rect{0, 0, 25, 15}, Rect{300, 200, 1, 1}}) {
            SCOPED_TRACE(concat(name_of(type), ' ', source));
            Outputs outputs = model.outputs();
            outputs.placement = place(
                source, 1, kInput, source == kPhoto ? ResizeMode::Letterbox : ResizeMode::Stretch);
            const auto objects = Stream(model).objects(outputs);
            ASSERT_THAT(objects, SizeIs(count));
            EXPECT_EQ(objects[1].mask.value().map->size,
                      source == kPhoto ? outputs.placement.target.size() : source.size());
            for (const Object& object : objects) {
                EXPECT_THAT(object, is_object(0, 0.9F, object.mask.value().box, 1));
                EXPECT_EQ(wrong_cells(object.mask.value(), outputs, weights), 0);
            }
        }
    }
}

TEST(Masks, NeedNoSettingsInAnyForm) {
    for (const Form form : kForms) {
        for (const Size unit : {Size{1, 1}, kInput}) {
            Export model(form, {1, -1}, "segment", unit);
            model.state("task=");
            add_noise_planes(model, 2);
            EXPECT_THAT(model.decode_photo(), ElementsAre(is_the_object()));
            EXPECT_EQ(wrong_cells(model.decode().at(0).mask.value(), model.outputs(), {1, -1}), 0);

            model.state("task=detect");
            EXPECT_FALSE(model.decode().at(0).mask);
        }
    }
}

TEST(Masks, AreEmptyWhereTheSumIsNotANumber) {
    for (const Values& weights : {Values{NAN, 1}, Values{INFINITY, -INFINITY}}) {
        Export model(Form::Columns, weights, "segment");
        model.add({1, 2, 24, 40}).fill(1);
        EXPECT_EQ(mask_cells_of(model.decode().at(0)), 0);
    }
}

TEST(Masks, NeedPrototypes) {
    EXPECT_THAT(error_of([] {
                    Export(Form::Columns, {1, 1}, "segment").decode();
                }),
                HasSubstr("prototypes"));
}

} // namespace
} // namespace npu::test
