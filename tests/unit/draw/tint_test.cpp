#include <random>

#include <gmock/gmock.h>

#include "base/text.h"
#include "draw/canvas.h"
#include "scene.h"

namespace npu::test {
namespace {

/// Patches of the classes 0 to 24, of which 0 is the background and fills the third row.
Results patches(Size cells, Box box) {
    auto map = std::make_shared<ClassMap>();
    map->size = cells;
    map->background = 0;
    std::mt19937 random(cells.width);
    for (int index = 0; index < cells.width * cells.height; ++index) {
        const bool as_above = index >= cells.width && random() % 4 != 0;
        const uint8_t id = as_above ? map->ids[index - cells.width] : random() % 25;
        map->ids.push_back(index / cells.width == 2 ? 0 : id);
    }
    Results results;
    results.segmentations.push_back({map, box});
    return results;
}

Scene noise(PixelFormat format, Size size) {
    Scene scene(format, size, kBt709, 5);
    scene.paint([](int x, int y) {
        return Rgb{float(x * 37 % 256), float(y * 91 % 256), float((x + y) * 13 % 256)};
    });
    return scene;
}

/// Sample by sample. One that several pixels share follows the first of them.
void blend_plainly(const Image& frame, const Rect& visible, const Segmentation& segmentation,
                   float opacity) {
    const auto& [map, box, stage] = segmentation;
    const FormatInfo& format = info_of(frame.format);
    const Rect area = draw::Canvas(frame, visible).area();
    for (int index = 0; index < (format.model == ColorModel::Gray ? 1 : 3); ++index) {
        const Component& component = format.components[index];
        for (int y = area.y; y < area.y + area.height; y += 1 << component.shift_y) {
            for (int x = area.x; x < area.x + area.width; x += 1 << component.shift_x) {
                const double u = (x + 0.5 - visible.x - box.x1) / box.width();
                const double v = (y + 0.5 - visible.y - box.y1) / box.height();
                if (u < 0 || u >= 1 || v < 0 || v >= 1)
                    continue;
                const int id =
                    map->row(v * map->size.height)[static_cast<int>(u * map->size.width)];
                const auto color = draw::encode(draw::class_color(id, format.model), format.model,
                                                frame.colorimetry);
                if (id == map->background)
                    continue;
                const auto blend = [&](int from, int to) {
                    return std::lround(from + (to - from) * opacity);
                };
                uint8_t* sample = frame.sample(component, x, y);
                if (const DeepSamples deep(format); format.is_deep())
                    deep.store(sample, blend(deep.load(sample), deep.from_level(color[index])));
                else
                    *sample = blend(*sample, color[index]);
            }
        }
    }
}

TEST(Tint, MatchesAPlainBlendOnEveryFormat) {
    struct Case {
        Size frame;
        Rect visible;
        Size cells;
        Box box;
        float opacity;
    };
    const Case cases[] = {
        {{64, 48}, {0, 0, 64, 48}, {16, 12}, {0, 0, 64, 48}, 0.5F},
        {{61, 47}, {0, 0, 61, 47}, {21, 9}, {0, 0, 61, 47}, 1},
        {{33, 21}, {0, 0, 33, 21}, {101, 67}, {0, 0, 33, 21}, 0.25F},
        {{64, 48}, {5, 3, 50, 40}, {13, 11}, {-7.3F, -4.1F, 70.2F, 50.6F}, 0.75F},
        {{64, 48}, {0, 0, 64, 48}, {9, 7}, {11.2F, 9.1F, 40.9F, 30.7F}, 0.5F},
        {{64, 48}, {0, 0, 64, 48}, {9, 7}, {70, 0, 90, 48}, 0.5F},
    };
    for (const FormatInfo& format : pixel_formats()) {
        for (const auto& [frame, visible, cells, box, opacity] : cases) {
            SCOPED_TRACE(concat(format.name, ' ', visible, " from ", cells));
            const Results results = patches(cells, box);
            const Scene ours = noise(format.format, frame);
            const Scene plain = noise(format.format, frame);
            OverlayStyle style;
            style.mask_opacity = opacity;
            Overlay(style).draw(ours.image(), visible, results);
            blend_plainly(plain.image(), visible, results.segmentations[0], opacity);
            // This takes in the padding of rows, and alpha.
            ASSERT_EQ(ours.bytes(), plain.bytes());
        }
    }
}

TEST(Tint, NeedsNoFrameForAnEmptyOrInvisibleMap) {
    Results results = patches({4, 4}, {0, 0, 8, 8});
    OverlayStyle invisible;
    invisible.mask_opacity = 0;
    EXPECT_TRUE(Overlay().draws_anything(results));
    EXPECT_FALSE(Overlay(invisible).draws_anything(results));

    ClassMap map{{2, 2}, {7, 7, 7, 7}, nullptr, 7};
    results.segmentations[0].map = std::make_shared<ClassMap>(map);
    EXPECT_FALSE(Overlay().draws_anything(results));
}

TEST(Tint, LiesUnderTheBoxes) {
    Results results = one_object({8, 8, 40, 40});
    const Scene bare(PixelFormat::RGB, {64, 48});
    bare.draw(results, boxes_only(2));
    const ClassMap map{{1, 1}, {3}, nullptr};
    results.segmentations.push_back({std::make_shared<ClassMap>(map), {0, 0, 64, 48}});
    const Scene tinted(PixelFormat::RGB, {64, 48});
    tinted.draw(results, boxes_only(2));
    EXPECT_EQ(tinted.color_at(8, 20), bare.color_at(8, 20));
    EXPECT_NE(tinted.color_at(20, 20), bare.color_at(20, 20));
}

} // namespace
} // namespace npu::test
