// Where npuoverlay draws, on whose memory, and how boxes follow the video on their way to it.

#include <atomic>

#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

constexpr const char* kBoxesOnly =
    " npuoverlay name=overlay line-width=2 show-labels=false show-scores=false ";
constexpr float kDrawnTolerance = 5.5F;

GstMemory* memory_of(GstBuffer* buffer) {
    return gst_buffer_peek_memory(buffer, 0);
}

Box drawn_area_of(const Scene& scene, GstBuffer* buffer) {
    Frame frame{{gst_buffer_ref(buffer), gst::unref_mini_object}, {}};
    gst_video_info_from_caps(&frame.info, scene.caps().get());
    return frame.drawn_area();
}

TEST(Overlay, DrawsInPlaceOnAWritableFrame) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! npupublish !" + kBoxesOnly);
    auto buffer = Scene().paint();
    const GstMemory* memory = memory_of(buffer.get());
    const Frame frame = pipeline.run({}, std::move(buffer));
    EXPECT_EQ(memory_of(frame.buffer.get()), memory);
    EXPECT_TRUE(lies_on(frame.drawn_area(), Scene().object, kDrawnTolerance));
}

TEST(Overlay, CopiesASharedFrameWithItsMetadata) {
    Scene scene;
    scene.padding = 16;
    scene.crop = {40, 20, 240, 200};
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "!" + kBoxesOnly);
    const auto reference = scene.paint();
    const Frame frame = pipeline.run(scene, MiniRef<GstBuffer>(gst_buffer_ref(reference.get())));

    EXPECT_TRUE(drawn_area_of(scene, reference.get()).empty());
    EXPECT_TRUE(lies_on(frame.drawn_area(), scene.object, kDrawnTolerance));
    EXPECT_TRUE(has_box_on(frame, {40, 40, 120, 100}));
    EXPECT_EQ(frame.buffer->pts, 0U);
    EXPECT_NE(frame.buffer->pool, nullptr);
}

TEST(Overlay, CopiesReadOnlyMemoryIntoItsPool) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "!" + kBoxesOnly);
    auto buffer = Scene().paint();
    GST_MINI_OBJECT_FLAG_SET(memory_of(buffer.get()), GST_MEMORY_FLAG_READONLY);
    const Frame frame = pipeline.run({}, std::move(buffer));
    EXPECT_TRUE(lies_on(frame.drawn_area(), Scene().object, kDrawnTolerance));
    EXPECT_NE(frame.buffer->pool, nullptr);
}

TEST(Overlay, CopiesFollowACapsChange) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! tee name=t ! fakesink t. !" + kBoxesOnly);
    const Scene scenes[] = {{}, {"NV12", {240, 320}}, {"BGRx"}, {"NV12", {200, 160}}};
    for (const Scene& scene : scenes)
        pipeline.push(scene);
    ASSERT_TRUE(pipeline.finish());
    for (size_t index = 0; index < std::size(scenes); ++index)
        EXPECT_TRUE(
            lies_on(pipeline.frames().at(index).drawn_area(), Scene().object, kDrawnTolerance));
}

/// How often a scene is mapped on its way through the detector, npupublish and the overlay.
int mappings_of(Scene scene) {
    static std::atomic<int> count;
    static decltype(GstVideoMeta::map) map;
    scene.format = "RGB";
    scene.padding = 4;
    auto buffer = scene.paint();
    count = 0;
    map = std::exchange(gst_buffer_get_video_meta(buffer.get())->map, [](auto... arguments) {
        ++count;
        return map(arguments...);
    });
    const ScriptedModel model;
    Pipeline(model.detect() + "! npupublish ! npuoverlay").run(scene, std::move(buffer));
    return count;
}

TEST(Overlay, MapsOnlyAFrameWithObjects) {
    Scene empty;
    empty.object = {};
    EXPECT_EQ(mappings_of(empty), 1) << "only npupreprocess reads it";
    EXPECT_EQ(mappings_of({}), 2);
}

TEST(Overlay, StyleChangesWhilePlaying) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "!" + kBoxesOnly);
    pipeline.push({"RGB"});
    ASSERT_TRUE(pipeline.wait_for_frames(1));
    g_object_set(pipeline.element("overlay"), "line-width", 12, nullptr);
    pipeline.push({"RGB"});
    ASSERT_TRUE(pipeline.finish());

    const auto bytes_of = [&](int index) {
        std::vector<uint8_t> bytes(320 * 240 * 3);
        gst_buffer_extract(pipeline.frames().at(index).buffer.get(), 0, bytes.data(), bytes.size());
        return bytes;
    };
    EXPECT_FALSE(bytes_of(0) == bytes_of(1));
}

/// Before 1.18, videoscale drops all metadata that depends on the size.
class Scaling : public testing::Test {
    void SetUp() override {
        if (!GST_CHECK_VERSION(1, 18, 0))
            GTEST_SKIP() << "videoscale drops the results";
    }
};

TEST_F(Scaling, BoxesFollowOnOneBranchOfATee) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! tee name=t ! queue ! fakesink name=plain t. ! queue ! " +
                      "videoscale ! videoconvert ! video/x-raw,format=BGRx,width=640,height=480 !" +
                      kBoxesOnly);
    const Frame scaled = pipeline.run({});
    EXPECT_TRUE(has_box_on(scaled, {160, 120, 240, 200}, 5));
    EXPECT_TRUE(lies_on(scaled.drawn_area(), {160, 120, 240, 200}, 8));

    const Frame plain = pipeline.frames("plain").at(0);
    EXPECT_TRUE(has_box_on(plain, Scene().object));
    EXPECT_TRUE(plain.drawn_area().empty());
}

TEST_F(Scaling, BoxesFollowAStretchAtAnyPoint) {
    // With its pixel aspect ratio free, the scaler needs no borders.
    const std::string stretch = "! videoscale ! video/x-raw,width=160,height=240 !";
    const ScriptedModel model;
    for (const std::string& line : {"npupreprocess " + stretch + model.infer() + "! npuyolodecode",
                                    "npupreprocess !" + model.infer() + stretch + " npuyolodecode",
                                    model.detect() + stretch + kBoxesOnly}) {
        Pipeline pipeline(line);
        const Scene scene{"NV12", {320, 240}, {80, 60, 120, 100}, ",pixel-aspect-ratio=1/1"};
        EXPECT_TRUE(has_box_on(pipeline.run(scene), {40, 60, 60, 100})) << line;
    }
}

TEST_F(Scaling, ThatMayHaveAddedBordersIsRefused) {
    const ScriptedModel model;
    Pipeline pipeline(
        "videotestsrc num-buffers=9 ! video/x-raw,width=320,height=240,pixel-aspect-ratio=1/1 !" +
        model.detect() + "! videoscale ! " +
        "video/x-raw,width=200,height=200,pixel-aspect-ratio=1/1 ! npuoverlay");
    EXPECT_NE(pipeline.only_error().find("Keep the aspect ratio"), std::string::npos);
}

/// Makes videocrop add a crop meta, as it does before a display that can crop.
void accept_crop_meta(Pipeline& pipeline) {
    pipeline.probe(pipeline.pad("out", "sink"), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                   [](auto* info) {
                       GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
                       if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
                           return GST_PAD_PROBE_OK;
                       gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
                       gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
                       return GST_PAD_PROBE_HANDLED;
                   });
}

TEST(Cropping, AfterInferenceMovesAndClipsBoxes) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! videocrop left=100 top=20 !" + kBoxesOnly);
    accept_crop_meta(pipeline);
    const Frame frame = pipeline.run({});
    EXPECT_TRUE(has_box_on(frame, {0, 40, 100, 100}));
    EXPECT_TRUE(lies_on(frame.drawn_area(), {100, 60, 100, 100}, kDrawnTolerance));
}

TEST(Cropping, BeforeAndAfterInferenceAddsUp) {
    const ScriptedModel model;
    Pipeline pipeline("videocrop left=20 top=10 !" + model.detect() + "! videocrop left=30 top=20");
    accept_crop_meta(pipeline);
    EXPECT_TRUE(has_box_on(pipeline.run({}), {30, 30, 120, 100}));
}

TEST(Cropping, DropsObjectsOutside) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! videocrop left=220 !" + kBoxesOnly);
    accept_crop_meta(pipeline);
    const Frame frame = pipeline.run({});
    EXPECT_TRUE(frame.objects().empty());
    EXPECT_TRUE(frame.drawn_area().empty());
}

} // namespace
} // namespace npu::test
