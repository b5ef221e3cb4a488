// What the model sees of a frame, and where its boxes land.

#include <gmock/gmock.h>

#include "npu/image.h"
#include "rig/camera_buffer.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::Pointwise;

constexpr const char* kBoxesOnly = "! npuoverlay line-width=2 show-labels=false show-scores=false";

void expect_found_and_drawn(const Scene& scene, const ModelOptions& options = {}) {
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect() + kBoxesOnly);
    const Frame frame = pipeline.run(scene);

    const Rect shown = scene.crop.value_or(Rect{0, 0, scene.size.width, scene.size.height});
    const float input_pixel = 1.F * std::max(shown.width, shown.height) / options.input.height;
    const Rect& object = scene.object;
    EXPECT_TRUE(has_box_on(
        frame, {object.x - shown.x, object.y - shown.y, object.width, object.height}, input_pixel));
    EXPECT_TRUE(lies_on(frame.drawn_area(), object, input_pixel + 3));
}

TEST(Picture, EveryFormatTightAndPadded) {
    for (const FormatInfo& format : pixel_formats()) {
        for (const int padding : {0, 16}) {
            SCOPED_TRACE(testing::Message() << format.name << " padded by " << padding);
            Scene scene{format.name};
            scene.padding = padding;
            expect_found_and_drawn(scene);
        }
    }
}

TEST(Picture, WideOnASquareInput) {
    expect_found_and_drawn({"NV12", {1280, 720}, {900, 400, 300, 200}}, {{320, 320}});
}

TEST(Picture, Portrait) {
    expect_found_and_drawn({"NV12", {240, 426}, {30, 250, 100, 150}});
}

TEST(Picture, RgbWithRowsRoundedUp) {
    expect_found_and_drawn({"RGB", {642, 481}, {400, 300, 200, 150}});
}

TEST(Picture, Nv12OfOddSize) {
    expect_found_and_drawn({"NV12", {641, 479}, {400, 300, 200, 150}});
}

TEST(Picture, ObjectInTheLastCorner) {
    expect_found_and_drawn({"I420", {321, 241}, {221, 141, 100, 100}});
}

TEST(Picture, CropMeta) {
    Scene scene;
    scene.crop = {50, 30, 200, 180};
    expect_found_and_drawn(scene);
}

TEST(Picture, PaddingAndCropsLeaveNoTraceInTheInput) {
    const auto input_of = [](const Scene& scene) {
        const ScriptedModel model;
        Pipeline(model.detect()).run(scene);
        return model.state().last_input;
    };
    for (const Scene& tight : {Scene{"RGB", {642, 481}}, Scene{"NV12", {641, 479}}}) {
        Scene padded = tight;
        padded.padding = 16;
        Scene cropped{tight.format, {700, 500}, tight.object};
        cropped.crop = {20, 10, tight.size.width, tight.size.height};
        cropped.object.x += 20;
        cropped.object.y += 10;
        const auto expected = input_of(tight);
        EXPECT_TRUE(input_of(padded) == expected) << tight.format;
        EXPECT_TRUE(input_of(cropped) == expected) << tight.format;
    }
}

TEST(Picture, InputWithPaddedRows) {
    ModelOptions options{{150, 128}, DataType::UInt8};
    options.row_padding = 42;
    expect_found_and_drawn({}, options);
}

TEST(Picture, OnePixel) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! npuoverlay");
    EXPECT_TRUE(has_box_on(pipeline.run({"NV12", {1, 1}, {0, 0, 1, 1}}), {0, 0, 1, 1}, 0.01F));
}

TEST(Picture, NonSquarePixelsKeepTheShownShape) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect());
    const Scene scene{"NV12", {240, 240}, {60, 80, 120, 100}, ",pixel-aspect-ratio=2/1"};
    EXPECT_TRUE(has_box_on(pipeline.run(scene), scene.object, 3.75F));
    EXPECT_THAT(model.input_at(0, 31), Each(FloatNear(114 / 255.F, 0.005F)));
    EXPECT_THAT(model.input_at(0, 32), Each(FloatNear(40 / 255.F, 0.005F)));
}

TEST(Picture, PaddingFollowsTheFrameShape) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("requests=1"));
    // Enough of the first to leave every request bright where the second has its borders.
    for (int index = 0; index < 8; ++index)
        pipeline.push({"NV12", {128, 128}, {0, 0, 128, 128}});
    pipeline.push({});
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(has_box_on(pipeline.frames().back(), Scene().object));
}

TEST(Picture, PaddingIsRenewedForAModelThatOverwritesItsInput) {
    ModelOptions options;
    options.keeps_input = false;
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect());
    pipeline.push_numbered(12);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 12));
}

Scene orange_scene() {
    Scene scene;
    scene.color = {220, 160, 30};
    return scene;
}

/// Of a scene's object, in the model's input.
std::array<float, 3> object_color(const std::string& settings, const Scene& scene) {
    const ScriptedModel model;
    Pipeline pipeline("npupreprocess " + settings + " !" + model.infer());
    pipeline.run(scene);
    return model.input_at(56, 60);
}

TEST(Color, MatrixAndRangeComeFromTheCaps) {
    // The numbers give the full range, and then the matrix of BT.601 or BT.709.
    for (const char* colorimetry : {"bt601", "bt709", "bt2020", "1:4:5:4", "1:3:5:1"}) {
        Scene scene = orange_scene();
        scene.more_caps = std::string(",colorimetry=(string)") + colorimetry;
        EXPECT_THAT(object_color("scale=1", scene), Pointwise(FloatNear(1.5F), scene.color))
            << colorimetry;
    }
}

TEST(Color, EveryFormatHasItsComponentsInPlace) {
    for (const FormatInfo& format : pixel_formats()) {
        Scene scene = orange_scene();
        scene.format = format.name;
        if (format.model == ColorModel::Gray)
            scene.color.fill(200);
        EXPECT_THAT(object_color("scale=1", scene), Pointwise(FloatNear(1.5F), scene.color))
            << format.name;
    }
}

TEST(PreprocessProperties, ColorOrderMeanAndScale) {
    const std::pair<const char*, std::array<float, 3>> cases[] = {
        {"", {220 / 255.F, 160 / 255.F, 30 / 255.F}},
        {"color-order=bgr", {30 / 255.F, 160 / 255.F, 220 / 255.F}},
        {"mean=118", {102 / 255.F, 42 / 255.F, -88 / 255.F}},
        {"scale=1/100", {2.2F, 1.6F, 0.3F}},
        {"color-order=bgr mean=10,20,40 scale=0.1,0.01,0.005", {2, 1.4F, 0.9F}},
    };
    Scene scene = orange_scene();
    scene.format = "RGB";
    for (const auto& [settings, expected] : cases)
        EXPECT_THAT(object_color(settings, scene), Pointwise(FloatNear(0.005F), expected))
            << settings;
}

bool gstreamer_syncs_dmabufs() {
    const CameraBuffer camera(Scene().paint().get());
    char byte = 0;
    gst_buffer_extract(camera.wrap().get(), 0, &byte, 1);
    return camera.reads_begun() > 0;
}

TEST(DmaBuf, IsReadInPlaceBetweenTheSyncIoctls) {
    if (!gstreamer_syncs_dmabufs())
        GTEST_SKIP() << "this GStreamer was built without the sync ioctls";
    for (const char* settings : {"", "interval=2", "live=true requests=1"}) {
        SCOPED_TRACE(settings);
        const CameraBuffer camera(Scene().paint().get());
        ScriptedModel model;
        Pipeline pipeline(model.detect(settings));
        model.hold();
        model.release(0);
        Frame frame = pipeline.pass({}, camera.wrap());
        EXPECT_TRUE(gst_memory_is_type(gst_buffer_peek_memory(frame.buffer.get(), 0), "dmabuf"));
        EXPECT_EQ(camera.reads_begun(), 1);
        EXPECT_EQ(camera.reads_ended(), 1);
        if (!frame.results().inferred())
            frame = pipeline.push_until_inferred(Scene::numbered(0));
        EXPECT_TRUE(has_box_on(frame, Scene().object));
        model.release_all();
    }
}

TEST(PreprocessProperties, ResizeAndPadValue) {
    struct Case {
        const char* mode;
        int first_row, end_row; ///< Of the picture in the input. It would be 96.8 rows high.
    };
    for (const Case& expected :
         {Case{"letterbox", 15, 112}, Case{"darknet-letterbox", 16, 112}, Case{"top-left", 0, 96},
          Case{"stretch", 0, 128}, Case{"crop", 0, 128}}) {
        SCOPED_TRACE(expected.mode);
        const ScriptedModel model;
        Pipeline pipeline(std::string("npupreprocess pad-value=0 resize=") + expected.mode + " !" +
                          model.infer() + "! npuyolodecode");
        const Scene scene{"RGB", {320, 242}, {10, 60, 190, 100}};
        const bool crops = expected.mode == std::string("crop");
        EXPECT_TRUE(has_box_on(pipeline.run(scene), crops ? Rect{39, 60, 161, 100} : scene.object));
        for (int row = 0; row < 128; ++row)
            EXPECT_EQ(model.input_at(127, row)[0] > 0,
                      row >= expected.first_row && row < expected.end_row)
                << "row " << row;
    }
}

} // namespace
} // namespace npu::test
