// What must hold for any geometry, tried on seeded random ones.

#include <cmath>
#include <random>

#include <gst/video/video.h>
#include <gtest/gtest.h>

#include "base/handles.h"
#include "decoders/assembler.h"
#include "decoders/segmentation/argmax.h"
#include "infer/regions.h"
#include "media/box_math.h"
#include "meta/meta.h"
#include "preprocess/placement.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::test {
namespace {

class Properties : public testing::Test {
protected:
    /// Until the first failure, which names its seed.
    template <typename Trial>
    void repeat(int count, Trial trial) {
        for (int seed = 0; seed < count && !HasFailure(); ++seed) {
            SCOPED_TRACE(concat("seed ", seed));
            random_.seed(seed);
            trial();
        }
    }

    int between(int least, int most) { return least + int(random_() % (most - least + 1)); }
    Size size_between(int least, int most) { return {between(least, most), between(least, most)}; }
    Rect area_between(int least, int most) {
        return {between(0, 4000), between(0, 4000), between(least, most), between(least, most)};
    }
    Rect part_of(const Rect& outer) {
        const Size size{between(1, outer.width), between(1, outer.height)};
        return {outer.x + between(0, outer.width - size.width),
                outer.y + between(0, outer.height - size.height), size.width, size.height};
    }
    double pixel_aspect() { return between(0, 1) ? 1 : between(25, 400) / 100.0; }
    ResizeMode mode() { return ResizeMode(between(0, int(ResizeMode::Crop))); }

private:
    std::mt19937 random_;
};

/// As Transform does, but on its own.
Box moved(const Box& box, const Rect& from, const Rect& to) {
    const auto x = [&](double at) { return float(to.x + (at - from.x) * to.width / from.width); };
    const auto y = [&](double at) { return float(to.y + (at - from.y) * to.height / from.height); };
    return {x(box.x1), y(box.y1), x(box.x2), y(box.y2)};
}

void expect_near(const Box& box, const Box& wanted, float pixels) {
    EXPECT_NEAR(box.x1, wanted.x1, pixels);
    EXPECT_NEAR(box.y1, wanted.y1, pixels);
    EXPECT_NEAR(box.x2, wanted.x2, pixels);
    EXPECT_NEAR(box.y2, wanted.y2, pixels);
}

/// What the decoder makes of a model that sees exactly `box` of the frame.
Results sighting_of(const Box& box, const Size& input, const Placement& placement) {
    SyntheticModel model(input);
    model.state("family=yolov10");
    model.state("keypoints=1x2");
    const Box seen = moved(box, placement.source, placement.target);
    auto& rows = model.add({1, 2, 8});
    int column = 0;
    for (const float value : {seen.x1, seen.y1, seen.x2, seen.y2, 0.9F, 0.F, seen.x1, seen.y2})
        rows.set({0, 0, column++}, value);
    Outputs outputs = model.outputs();
    outputs.placement = placement;
    return test::Stream(model).decode(outputs);
}

TEST_F(Properties, APlacementKeepsTheShapeOfWhatIsShown) {
    repeat(20'000, [&] {
        const Rect area = area_between(1, between(0, 1) ? 8192 : 16);
        const Size input = size_between(1, 1280);
        const double aspect = pixel_aspect();
        const ResizeMode resize = mode();
        const auto [source, target, turn] = place(area, aspect, input, resize);

        ASSERT_FALSE(source.empty() || target.empty());
        EXPECT_EQ(intersect(source, area), source);
        EXPECT_EQ(intersect(target, whole(input)), target);
        if (resize == ResizeMode::Crop) {
            const double ratio = input.width / (aspect * input.height);
            EXPECT_EQ(target, whole(input));
            EXPECT_NEAR(source.width, std::min<double>(area.height * ratio, area.width), 1);
            EXPECT_NEAR(source.height, std::min<double>(area.width / ratio, area.height), 1);
            EXPECT_EQ(source.x - area.x, (area.width - source.width) / 2);
            EXPECT_EQ(source.y - area.y, (area.height - source.height) / 2);
        } else if (resize != ResizeMode::Stretch) {
            const double ratio = area.width * aspect / area.height;
            const bool is_centred = resize != ResizeMode::TopLeft;
            EXPECT_EQ(source, area);
            EXPECT_TRUE(target.width == input.width || target.height == input.height);
            EXPECT_NEAR(target.width, std::min<double>(input.height * ratio, input.width), 1);
            EXPECT_NEAR(target.height, std::min<double>(input.width / ratio, input.height), 1);
            EXPECT_EQ(target.x, is_centred ? (input.width - target.width) / 2 : 0);
            EXPECT_EQ(target.y, is_centred ? (input.height - target.height) / 2 : 0);
        }
    });
}

TEST_F(Properties, ABoxAndItsKeypointComeBackWhereTheyWere) {
    repeat(2000, [&] {
        const Size input = size_between(160, 1280);
        const Rect area = area_between(100, 4096);
        const double aspect = pixel_aspect();
        const Placement placement = place(area, aspect, input, mode());
        const Box box = to_box(part_of(placement.source));
        // The decoder takes a box within the input's first pixel for a normalised one.
        if (moved(box, placement.source, placement.target).x2 < 2)
            return;

        const auto objects = sighting_of(box, input, placement).objects;
        ASSERT_EQ(objects.size(), 1U);
        expect_near(objects[0].box, box, 0.1F);
        EXPECT_NEAR(objects[0].keypoints.at(0).at.x, box.x1, 0.1F);
        EXPECT_NEAR(objects[0].keypoints.at(0).at.y, box.y2, 0.1F);
    });
}

TEST_F(Properties, AnObjectThatTilesCutUpComesBackOnceAndWhole) {
    const Size input{320, 320};
    repeat(300, [&] {
        const Size picture = size_between(200, 2000);
        const Size tile = size_between(300, 800);
        const Rect object = part_of(whole(picture));
        const Box box = to_box(object);
        const float overlap = between(5, 50) / 100.F;
        if (std::min(object.width, object.height) < 40)
            return;

        FrameOutputs frame{nullptr, {0, {}, picture}, {}};
        for (const Region& region : cut_into_tiles(picture, tile, overlap)) {
            const Placement placement = place(region.area, 1, input, ResizeMode::Letterbox);
            if (std::min(intersect(object, region.area).width,
                         intersect(object, region.area).height) > 8)
                frame.parts.push_back({region, {{}, input, placement}});
        }
        const Results results = Assembler().decode(frame, [&](const Outputs& part) {
            return sighting_of(clip(box, part.placement.source), input, part.placement);
        });
        ASSERT_EQ(results.objects.size(), 1U);
        expect_near(results.objects[0].box, box, 0.1F);
    });
}

TEST_F(Properties, AClassMapCoversThePictureAndKeepsACellInItsPlace) {
    repeat(500, [&] {
        const int stride = 1 << between(0, 3);
        const Size grid = size_between(8, 24);
        SyntheticModel model({grid.width * stride, grid.height * stride});
        model.state("family=segmentation");
        auto& scores = model.add({1, 2, grid.height, grid.width}, DataType::Int8, {}, 16);
        Outputs outputs = model.outputs();
        const Size& input = outputs.input_size;
        const Rect area = area_between(100, 2000);
        const double aspect = pixel_aspect();
        const auto& [source, target, turn] = outputs.placement = place(area, aspect, input, mode());

        const Rect pixel = part_of(target);
        const Rect cell{pixel.x / stride, pixel.y / stride, 1, 1};
        scores.set({0, 1, cell.y, cell.x}, 1);
        const Segmentation found = test::Stream(model).map(outputs);

        expect_near(clip(found.box, source), to_box(source), 0.1F);
        const auto& ids = found.map->ids;
        ASSERT_EQ(std::count(ids.begin(), ids.end(), 1), 1);
        const int at = std::find(ids.begin(), ids.end(), 1) - ids.begin();
        const Size& cells = found.map->size;
        const Point step{found.box.width() / cells.width, found.box.height() / cells.height};
        const Transform to_picture{step.x, step.y, found.box.x1, found.box.y1};
        expect_near(to_picture(to_box({at % cells.width, at / cells.width, 1, 1})),
                    moved(moved(to_box(cell), whole(grid), whole(input)), target, source), 0.1F);
    });
}

/// A new buffer with the metadata that a scaler would give it.
gst::MiniRef<GstBuffer> scaled(GstBuffer* buffer, const Size& from, const Size& to) {
    GstVideoInfo in;
    GstVideoInfo out;
    gst_video_info_set_format(&in, GST_VIDEO_FORMAT_GRAY8, from.width, from.height);
    gst_video_info_set_format(&out, GST_VIDEO_FORMAT_GRAY8, to.width, to.height);
    // It keeps the picture's shape through that of the pixels.
    out.par_n = from.width * to.height;
    out.par_d = from.height * to.width;
    GstVideoMetaTransform change{&in, &out};

    gst::MiniRef<GstBuffer> result(gst_buffer_new());
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta(buffer, &state))
        meta->info->transform_func(result.get(), meta, buffer,
                                   gst_video_meta_transform_scale_get_quark(), &change);
    return result;
}

TEST_F(Properties, ResultsFollowAnyChainOfScalingAndCropping) {
    g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init(nullptr, nullptr);
    repeat(2000, [&] {
        const Size first = size_between(64, 4096);
        const Rect visible = part_of(whole(first));
        const Box box = to_box(part_of(visible));
        Results results;
        results.objects = {{{0, "", 1}, moved(box, visible, whole(visible.size()))}};
        gst::MiniRef<GstBuffer> buffer(gst_buffer_new());
        gst::add_results(buffer.get(), results, visible);

        Size size = first;
        for (int scalers = between(0, 3); scalers > 0; --scalers) {
            const Size next = size_between(64, 4096);
            buffer = scaled(buffer.get(), std::exchange(size, next), next);
        }
        const Rect crop = part_of(whole(size));
        const Box left = clip(moved(box, whole(first), whole(size)), crop);

        const auto found = gst::results_in(buffer.get(), crop);
        // Rounding decides about a box that only touches the crop.
        if (found->objects.empty())
            EXPECT_LT(std::min(left.width(), left.height()), 0.01F);
        else
            expect_near(found->objects[0].box, moved(left, crop, whole(crop.size())), 0.01F);
    });
}

TEST_F(Properties, ArgmaxIsThePlainLoopAtAnySizeAndWithAnyFloat) {
    constexpr float kValues[] = {0, -0.F, 1, -1, 1e-40F, 3e38F, INFINITY, -INFINITY, NAN};
    repeat(200, [&] {
        const Size size{between(2, 70), between(2, 3)};
        const int classes = between(2, 12);
        SyntheticModel model(size);
        auto& scores = model.add({1, classes, size.height, size.width}, DataType::Float32, {},
                                 4 << between(0, 4));
        std::vector<uint8_t> expected(size.width * size.height);
        for (int cell = 0; cell < size.width * size.height; ++cell) {
            std::vector<float> values(classes);
            for (int id = 0; id < classes; ++id) {
                values[id] = kValues[between(0, std::size(kValues) - 1)];
                scores.set({0, id, cell / size.width, cell % size.width}, values[id]);
            }
            expected[cell] = std::max_element(values.begin(), values.end()) - values.begin();
        }

        const auto map = PixelMap::of({&scores.info, scores.bytes.data()}, size, false);
        for (const int64_t target : vector_targets()) {
            hwy::SetSupportedTargetsForTest(target);
            std::vector<uint8_t> ids(expected.size());
            argmax(map.value(), ids.data());
            EXPECT_EQ(ids, expected) << hwy::TargetName(target);
        }
        hwy::SetSupportedTargetsForTest(0);
    });
}

} // namespace
} // namespace npu::test
