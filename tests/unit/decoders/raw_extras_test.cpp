// Keypoints, angles and masks in raw heads.

#include "unit/decoders/detections.h"
#include "unit/decoders/raw_head.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// For the weaker of the two objects, in cell (1, 1) of stride 32.
void put_extras(RawHead& head, int first_channel, const std::vector<float>& values) {
    for (const float value : values)
        head.set(32, 1, 1, first_channel++, value);
}

/// Each way to cut a level that has boxes, 3 classes and some extras, in several stored forms.
std::vector<Cut> cuts_with_extras(int bins, int extras) {
    std::vector<Cut> cuts;
    for (const auto& parts : {std::vector{4 * bins, 3, extras}, std::vector{4 * bins + 3, extras},
                              std::vector{4 * bins + 3 + extras}}) {
        cuts.push_back({parts});
        cuts.push_back({parts, true, DataType::Int8});
        cuts.push_back({parts, false, DataType::UInt8, 64});
        cuts.push_back({parts, false, DataType::Int32, 16});
    }
    return cuts;
}

std::string title_of(const Cut& cut) {
    return concat(join(cut.parts, "+"), ' ', name_of(cut.type));
}

TEST(RawKeypoints, EveryCutGivesThePointsOfItsFamilysFormula) {
    const std::tuple<int, Point, Point> families[] = {{16, {64, 16}, {160, 96}},
                                                      {1, {64, 40}, {144, 96}}};
    for (const auto& [bins, first, second] : families) {
        for (const Cut& cut : cuts_with_extras(bins, 6)) {
            SCOPED_TRACE(title_of(cut));
            RawHead head(cut);
            head.state("class-count=3");
            head.state("keypoints=2x3");
            put_two_objects(head, bins, 3);
            put_extras(head, 4 * bins + 3, {0.5, -0.25, 2, 3, 2, 0});
            const auto objects = head.decode();
            ASSERT_THAT(objects, are_the_two_objects(3));
            EXPECT_THAT(objects[1].keypoints,
                        ElementsAre(is_keypoint(first, 0.881F), is_keypoint(second, 0.5F)));
        }
    }
}

TEST(RawKeypoints, CocosNeedNoSettings) {
    for (const int bins : {1, 16}) {
        RawHead head({{4 * bins, 1, 51}});
        put_two_objects(head, bins, 1);
        EXPECT_THAT(assumptions_of(head), HasSubstr("keypoints=17x3"));
        EXPECT_THAT(head.decode(), are_the_two_objects(1));
        EXPECT_EQ(head.decode().at(0).keypoints.size(), 17U);
    }
}

TEST(RawKeypoints, TheFormulaWithoutBinsIsAssumedAndSettable) {
    RawHead head({{4, 1, 2}});
    head.state("keypoints=1x2");
    put_two_objects(head, 1, 1);
    put_extras(head, 5, {0.5, -0.25});
    EXPECT_THAT(assumptions_of(head), HasSubstr("family=yolo26"));
    head.state("family=yolov8");
    EXPECT_THAT(head.decode().at(1).keypoints, ElementsAre(is_keypoint({64, 16}, 1)));
}

TEST(RawKeypoints, AWrongCountIsRefusedAndAnUnknownOneIsPassedOver) {
    RawHead head({{64, 1, 15}});
    head.state("class-count=1");
    put_two_objects(head, 16, 1);
    EXPECT_THAT(assumptions_of(head), HasSubstr("task=detect"));
    EXPECT_THAT(head.decode(), are_the_two_objects(1));
    head.signature.metadata["kpt_shape"] = "[4, 3]";
    EXPECT_THAT(head.decode(), are_the_two_objects(1)) << "Metadata alone refuses nothing.";
    head.state("task=pose");
    EXPECT_THAT(error_of([&] { head.decode(); }),
                HasSubstr("do not fit class-count=1 task=pose keypoints=4x3"));
}

TEST(RawAngles, TheBoxSwingsAboutItsCell) {
    // A quarter turn of the box that reaches 32 left, 16 up, 64 right and 32 down from (48, 48).
    for (const auto& [bins, stored] : {std::pair{16, logit(0.75F)}, {1, std::acos(0.F)}}) {
        for (const Cut& cut : cuts_with_extras(bins, 1)) {
            SCOPED_TRACE(title_of(cut));
            RawHead head(cut);
            head.state("class-count=3");
            head.state("task=obb");
            head.set_distances(32, 1, 1, bins, {1, 0.5, 2, 1});
            put_extras(head, 4 * bins + 2, {3, stored});
            const float slack = size_of(cut.type) == 1 ? 4 : 0.02F;
            EXPECT_THAT(head.decode(),
                        ElementsAre(testing::AllOf(
                            is_object(2, 0.95F, {16, 16, 64, 96}, slack),
                            has_corners({{{64, 16}, {64, 112}, {16, 112}, {16, 16}}}, slack))));
        }
    }
}

TEST(RawAngles, AreAssumedOnlyInAnOutputOfTheirOwn) {
    for (const auto& [cut, is_angle] : {std::pair{Cut{{64, 3, 1}}, true}, {Cut{{68}}, false}}) {
        RawHead head(cut);
        head.state("family=yolov8");
        head.state("class-count=3");
        EXPECT_EQ(head.describe().settings.text("task") == "obb", is_angle);
    }
}

TEST(RawAngles, APlaneOfScoreSumsIsNoAngle) {
    RawHead head({{64, 80, 1}});
    put_two_objects(head, 16, 80);
    EXPECT_THAT(head.decode(), are_the_two_objects(80));
    EXPECT_FALSE(head.decode().at(0).corners);
}

/// The last of 32 planes is positive left of x = 64 and negative from there on.
void add_prototypes(RawHead& head, const Cut& cut) {
    auto& planes = head.add(cut.channels_last ? Dims{1, 24, 40, 32} : Dims{1, 32, 24, 40});
    for (int y = 0; y < 24; ++y) {
        for (int x = 0; x < 40; ++x)
            planes.set(cut.channels_last ? Dims{0, y, x, 31} : Dims{0, 31, y, x}, x < 16 ? 1 : -1);
    }
}

TEST(RawMasks, EveryCutGivesTheSameMask) {
    for (const int bins : {1, 16}) {
        for (const Cut& cut : cuts_with_extras(bins, 32)) {
            SCOPED_TRACE(title_of(cut));
            RawHead head(cut);
            head.state("class-count=3");
            add_prototypes(head, cut);
            put_two_objects(head, bins, 3);
            put_extras(head, 4 * bins + 3 + 31, {2});
            const auto objects = head.decode();
            ASSERT_THAT(objects, are_the_two_objects(3));
            EXPECT_EQ(mask_cells_of(objects[0]), 16 * 12);
            EXPECT_EQ(mask_cells_of(objects[1]), 48 * 48);
        }
    }
}

TEST(RawMasks, Yolov5HasCoefficientsForEachAnchor) {
    const Cut cut{{2 * (7 + 32)}};
    RawHead head(cut);
    head.state("family=yolov5");
    head.state("anchors=1,1,2,2,3,3,32,20,5,5,6,6");
    add_prototypes(head, cut);
    put_anchor_object(head, 39);
    head.set(16, 4, 2, 39 + 7 + 31, 2);
    const auto objects = head.decode();
    ASSERT_THAT(objects, ElementsAre(is_object(1, 0.5F, {44, 30, 116, 50})));
    EXPECT_EQ(mask_cells_of(objects[0]), 20 * 20);
}

} // namespace
} // namespace npu::test
