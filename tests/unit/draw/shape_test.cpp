// What is drawn for masks, poses, rotated boxes, tracks, zones and histograms.

#include <cstring>
#include <random>
#include <utility>

#include <gtest/gtest.h>

#include "fonts.h"
#include "scene.h"

namespace npu::test {
namespace {

constexpr Size kSize{320, 240};
constexpr Box kBox{40, 40, 200, 200};
const Rgb kBlank{0, 0, 0};

Rgb color_of_class(int class_id) {
    const draw::Color color = draw::class_color(class_id, ColorModel::Rgb);
    return {float(color.red), float(color.green), float(color.blue)};
}

Scene drawing_of(const Results& results, const OverlayStyle& style = boxes_only(2)) {
    Scene scene(PixelFormat::RGB, kSize);
    scene.draw(results, style);
    return scene;
}

OverlayStyle no_boxes() {
    OverlayStyle style = boxes_only(2);
    style.show_boxes = false;
    return style;
}

/// The upper right and lower left quarters of the box.
Segmentation quarters(const Box& box) {
    return {std::make_shared<ClassMap>(ClassMap{{2, 2}, {0, 1, 1, 0}, nullptr}), box};
}

/// Only the left shoulder and elbow and the right shoulder are seen.
std::vector<Keypoint> shoulders_and_an_elbow(int count) {
    std::vector<Keypoint> points(count, {{300, 20}, 0.1F});
    points[5] = {{160, 80}, 0.9F};
    points[6] = {{80, 80}, 0.9F};
    points[7] = {{160, 160}, 0.9F};
    return points;
}

/// One of each thing that can be drawn, with `a` and `b` as their coordinates.
Results everything(float a, float b) {
    const Quad quad{{{a, a}, {b, a}, {b, b}, {a, b * 0.8F}}};
    const std::vector<Point> points(quad.begin(), quad.end());
    Results results = one_object({a, a, b, b});
    Object& object = results.objects[0];
    object.objects = one_object({a, a, b / 2, b / 2}, "face", 0.7F, 1).objects;
    object.corners = quad;
    object.mask = quarters(object.box);
    for (int index = 0; index < 17; ++index)
        object.keypoints.push_back({points[index % 4]});
    object.track_id = UINT64_MAX;
    object.trail = points;
    object.classes = {{2, "tabby", 0.5F}};
    results.zones = {{"area", Zone::Kind::Area, points},
                     {"line", Zone::Kind::Line, {points[0], points[2]}},
                     {"", Zone::Kind::Line, {points[0], points[0]}},
                     {"", Zone::Kind::Area, {}}};
    results.histograms = {{"y", {1, UINT32_MAX, 0}}, {"r", {}}, {"g", {0}}};
    return results;
}

TEST(InstanceMask, TintsItsOwnCellsInItsClassColour) {
    Results results = one_object(kBox, "", 1, 3);
    results.objects[0].mask = quarters(kBox);
    OverlayStyle style = no_boxes();
    style.mask_opacity = 1;
    const Scene scene = drawing_of(results, style);
    for (int y = 0; y < kSize.height; ++y) {
        for (int x = 0; x < kSize.width; ++x) {
            const bool is_object = contains({120, 40, 80, 80}, {x, y, 1, 1}) ||
                                   contains({40, 120, 80, 80}, {x, y, 1, 1});
            ASSERT_EQ(scene.color_at(x, y), is_object ? color_of_class(3) : kBlank);
        }
    }
}

TEST(NamedColour, IsThatOfItsBoxAndOfItsPartOfAClassMap) {
    const auto labels = std::make_shared<std::vector<std::string>>(2, "Blue");
    Results results = one_object(kBox, "red", 1, 2);
    results.segmentations = {
        {std::make_shared<ClassMap>(ClassMap{{1, 1}, {1}, labels}), {0, 0, 20, 20}}};
    const Scene scene = drawing_of(results);
    EXPECT_LT(distance(scene.color_at(40, 100), {200, 0, 0}), 60);
    EXPECT_LT(distance(scene.color_at(10, 10), {0, 0, 128}), 60);
}

TEST(Skeleton, JoinsTheSeenOfSeventeenPoints) {
    Results results = one_object(kBox);
    results.objects[0].keypoints = shoulders_and_an_elbow(17);
    const Scene scene = drawing_of(results, no_boxes());
    EXPECT_TRUE(scene.drawn(120, 80));
    EXPECT_TRUE(scene.drawn(160, 120));
    EXPECT_FALSE(scene.drawn(120, 120));
    EXPECT_PRED2(contains, (Rect{76, 76, 88, 88}), scene.drawn_bounds());
}

TEST(Skeleton, OfAnyOtherCountIsDots) {
    Results results = one_object(kBox);
    results.objects[0].keypoints = shoulders_and_an_elbow(21);
    const Scene scene = drawing_of(results, no_boxes());
    EXPECT_EQ(scene.color_at(160, 160), color_of_class(0));
    EXPECT_FALSE(scene.drawn(120, 80));
    EXPECT_FALSE(scene.drawn(300, 20));
}

TEST(RotatedBox, ReplacesTheUprightOne) {
    Results results = one_object(kBox);
    results.objects[0].corners = Quad{{{120, 40}, {200, 120}, {120, 200}, {40, 120}}};
    const Scene scene = drawing_of(results);
    for (int y = 0; y < kSize.height; ++y) {
        for (int x = 0; x < kSize.width; ++x) {
            const double off_line = std::abs(std::abs(x - 119.5) + std::abs(y - 119.5) - 80);
            ASSERT_EQ(scene.drawn(x, y), off_line <= 1) << x << ',' << y;
        }
    }
}

TEST(Line, HasNoGapAtAnyAngle) {
    for (int degrees = 0; degrees < 360; degrees += 7) {
        const Point step{std::cos(degrees / 57.3F), std::sin(degrees / 57.3F)};
        const Scene scene(PixelFormat::GRAY8, {64, 64});
        draw::Canvas(scene.image(), scene.whole())
            .line({32, 32}, {32 + 25 * step.x, 32 + 25 * step.y}, 2, draw::kWhite);
        for (int along = 0; along <= 25; ++along)
            ASSERT_TRUE(scene.drawn(32 + along * step.x, 32 + along * step.y)) << degrees;
    }
}

TEST(InnerObjects, AreDrawnOnTheirParent) {
    Results results = one_object(kBox);
    results.objects[0].objects = one_object({40, 40, 100, 100}, "", 1, 4).objects;
    const Scene scene = drawing_of(results);
    EXPECT_EQ(scene.color_at(40, 70), color_of_class(4));
    EXPECT_EQ(scene.color_at(40, 150), color_of_class(0));
}

/// How far a point lies inside a convex shape, or outside if negative.
double depth_in(const Quad& corners, double x, double y) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (size_t i = 0; i < corners.size(); ++i) {
        const Point& a = corners[i];
        const Point& b = corners[(i + 1) % corners.size()];
        const double side =
            ((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) / std::hypot(b.x - a.x, b.y - a.y);
        least = std::min(least, side);
        most = std::max(most, side);
    }
    return std::max(least, -most);
}

TEST(ConvexShape, TakesThePixelsWhoseCentresItCoversAndAllTheirChroma) {
    constexpr Size kSize{48, 40};
    std::mt19937 random(1);
    const auto between = [&](float low, float high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    for (const FormatInfo& info : pixel_formats()) {
        for (int round = 0; round < 12; ++round) {
            // Some reach beyond the frame, and half of them run anticlockwise.
            const Point at{between(4, 44), between(4, 36)};
            const Point u{between(-14, 14), between(-10, 10)};
            const Point v{between(-4, 4), between(-4, 4)};
            const Quad corners{{{at.x - u.x, at.y - u.y},
                                {at.x + v.x, at.y + v.y},
                                {at.x + u.x, at.y + u.y},
                                {at.x - v.x, at.y - v.y}}};

            // The reference fills single pixels, and follows the shape where an edge is too near to
            // tell.
            const Scene actual(info.format, kSize), expected(info.format, kSize);
            draw::Canvas(actual.image(), actual.whole()).fill_convex(corners, draw::kSlate);
            const draw::Canvas canvas(expected.image(), expected.whole());
            for (int y = 0; y < kSize.height; ++y) {
                for (int x = 0; x < kSize.width; ++x) {
                    const double depth = depth_in(corners, x + 0.5, y + 0.5);
                    if (std::abs(depth) < 0.01
                            ? level_at(actual.image(), info.components[0], x, y) > 0
                            : depth > 0)
                        canvas.fill({x, y, 1, 1}, draw::kSlate);
                }
            }
            ASSERT_EQ(actual.bytes(), expected.bytes()) << info.name << ' ' << round;
        }
    }
}

TEST(Trail, CoversEachOfItsPointsThoughItTurnsAndReturns) {
    Results results = one_object({300, 200, 310, 210});
    std::vector<Point>& trail = results.objects[0].trail;
    for (int step = 0; step < 60; ++step)
        trail.push_back({20.5F + 3 * step, 60.5F + std::round(12 * std::sin(step * 0.3F))});
    for (const float x : {20.5F, 40.5F, 60.5F, 30.5F})
        trail.push_back({x, 150.5F});
    const Scene scene(PixelFormat::RGB, {320, 240});
    scene.draw(results, boxes_only(4));
    for (const Point& point : trail)
        EXPECT_TRUE(scene.drawn(point.x, point.y)) << point.x << ',' << point.y;
}

TEST(Trail, IsAnOpenPathThatCanBeHidden) {
    Results results = one_object(kBox);
    results.objects[0].trail = {{20, 20}, {100, 20}, {100, 100}};
    OverlayStyle style = no_boxes();
    const Scene scene = drawing_of(results, style);
    EXPECT_EQ(scene.drawn_bounds(), (Rect{19, 19, 82, 82}));
    EXPECT_FALSE(scene.drawn(60, 60));
    style.show_trails = false;
    EXPECT_FALSE(Overlay(style).draws_anything(results));
}

TEST(Zones, AnAreaIsClosedAndLightsUpWhenOccupied) {
    Results results;
    results.zones = {{"", Zone::Kind::Area, {{40, 60}, {200, 60}, {200, 220}}}};
    const Scene vacant = drawing_of(results);
    EXPECT_TRUE(vacant.drawn(120, 140));
    EXPECT_FALSE(vacant.drawn(170, 110));
    results.zones[0].inside = 1;
    EXPECT_NE(drawing_of(results).color_at(120, 140), vacant.color_at(120, 140));
}

TEST(Histograms, BarsFollowTheBins) {
    Results results;
    results.histograms = {{"y", {100, 50, 0, 25}}};
    const Scene scene = drawing_of(results);
    const Rect panel = scene.drawn_bounds();
    const auto height_of = [&](int bin) {
        int height = 0;
        for (int y = 0; y < kSize.height; ++y)
            height += scene.color_at(panel.x + panel.width * (2 * bin + 1) / 8, y)[0] > 128;
        return height;
    };
    EXPECT_GT(height_of(0), 20);
    EXPECT_NEAR(height_of(1), height_of(0) / 2.0, 1);
    EXPECT_EQ(height_of(2), 0);
    EXPECT_NEAR(height_of(3), height_of(0) / 4.0, 1);
}

using Figures = NeedsAFont;

TEST_F(Figures, OfTracksAndZonesAreWritten) {
    Results results = one_object(kBox);
    results.zones = {{"door", Zone::Kind::Line, {{20, 230}, {300, 220}}}};
    Object& object = results.objects[0];
    auto before = drawing_of(results, {}).bytes();
    const auto changed = [&] {
        auto now = drawing_of(results, {}).bytes();
        return std::exchange(before, now) != now;
    };
    object.track_id = 17;
    EXPECT_TRUE(changed());
    object.track_id = 71;
    EXPECT_TRUE(changed());
    object.stays = {{"hall", std::chrono::seconds(3)}};
    EXPECT_TRUE(changed());
    results.zones[0].out = 1;
    EXPECT_TRUE(changed());
}

TEST_F(Figures, EachLaterModelShowsItsBestClass) {
    Results results = one_object(kBox);
    results.objects[0].classes = {
        {2, "old", 0.8F, "age"}, {3, "new", 0.2F, "age"}, {4, "van", 0.6F, "type"}};
    const Scene scene = drawing_of(results, {2, 16});
    EXPECT_EQ(scene.color_at(43, 50), color_of_class(2));
    EXPECT_EQ(scene.color_at(43, 72), color_of_class(4));
    EXPECT_EQ(scene.color_at(43, 94), kBlank);
}

TEST(Shapes, WildCoordinatesStayInsideTheCrop) {
    const Rect visible{7, 5, 60, 40};
    const float values[] = {NAN, -HUGE_VALF, -3e38F, -1e9F, -30, 20, 90, 1e9F, 3e38F, HUGE_VALF};
    Overlay overlay;
    for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::YUY2, PixelFormat::GRAY8}) {
        const Scene scene(format, {96, 64});
        for (const float a : values) {
            for (const float b : values)
                overlay.draw(scene.image(), visible, everything(a, b));
        }
        EXPECT_PRED2(contains, visible, scene.drawn_bounds());
    }
}

TEST(Shapes, EachOfAThousandObjectsOfOnePixelShows) {
    Results results;
    for (int index = 0; index < 1000; ++index) {
        const Point at{8.F * (index % 40), 8.F * std::floor(index / 40.F)};
        const Box box{at.x, at.y, at.x + 1, at.y + 1};
        Object& object = results.objects.emplace_back(Object{{index, "", 1}, box});
        object.mask = quarters(box);
    }
    const Scene scene = drawing_of(results);
    for (const Object& object : results.objects)
        ASSERT_EQ(scene.color_at(object.box.x1, object.box.y1), color_of_class(object.class_id));
}

TEST(Sheet, LaidOverAPictureEqualsDrawingOnIt) {
    Overlay overlay;
    overlay.draw_apart(kSize, everything(10, 230));
    const Results results = everything(70, 180);
    const draw::Patches patches = overlay.draw_apart(kSize, results);

    const Scene laid(PixelFormat::RGB, kSize);
    Scene direct(PixelFormat::RGB, kSize);
    direct.paint([](int, int) { return Rgb{90, 90, 90}; });
    direct.draw(results);
    std::memset(laid.image().planes[0].data, 90, laid.bytes()[0].size());
    for (const auto& [rect, pixels] : patches.all) {
        for (int index = 0; index < rect.width * rect.height; ++index) {
            uint32_t argb = 0;
            std::memcpy(&argb, pixels + 4 * index, 4);
            uint8_t* rgb = laid.image().sample({0, 0, 3}, rect.x + index % rect.width,
                                               rect.y + index / rect.width);
            for (int c = 0; c < 3; ++c)
                rgb[c] = (argb >> (16 - 8 * c) & 255) + rgb[c] * (255 - (argb >> 24)) / 255;
        }
    }
    for (size_t index = 0; index < laid.bytes()[0].size(); ++index)
        ASSERT_NEAR(laid.bytes()[0][index], direct.bytes()[0][index], 2) << index;
}

TEST(Sheet, HoldsLittleMoreThanWhatIsDrawn) {
    const auto patches =
        Overlay(boxes_only(2)).draw_apart({1920, 1080}, one_object({10, 10, 1900, 1070}));
    EXPECT_EQ(patches.all.size(), 4U);
    EXPECT_LT(patches.storage->size(), 1920U * 1080 * 4 / 5);
}

} // namespace
} // namespace npu::test
