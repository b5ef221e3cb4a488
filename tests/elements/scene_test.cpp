// Another stream takes over without a flush, as behind input-selector.

#include <gmock/gmock.h>

#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::IsEmpty;

/// Near enough for a tracker to take them for one object, on either side of kGate.
const Scene kLeft{"NV12", {320, 240}, {80, 60, 120, 100}};
const Scene kRight{"NV12", {320, 240}, {120, 60, 120, 100}};
constexpr const char* kGate =
    "[gate]\nline=160,230; 160,10\n[all]\narea=0,0; 320,0; 320,240; 0,240";

GstEvent* stream_start(bool has_group) {
    GstEvent* event = gst_event_new_stream_start("camera");
    if (has_group)
        gst_event_set_group_id(event, gst_util_group_id_next());
    return event;
}

GstEvent* new_segment() {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    return gst_event_new_segment(&segment);
}

uint64_t id_in(const Frame& frame) {
    return frame.objects().at(0).track_id.value_or(0);
}

/// A still scene on an input of the selector. All cameras share one clock.
class Camera {
public:
    Camera(GstElement* selector, Scene scene, bool has_group)
        : selector_(selector), scene_(std::move(scene)),
          input_(gst_element_request_pad(
              selector, gst_element_get_pad_template(selector, "sink_%u"), nullptr, nullptr)),
          output_(GST_PAD(gst_object_ref_sink(gst_pad_new("camera", GST_PAD_SRC)))) {
        gst_pad_link_full(output_.get(), input_.get(), GST_PAD_LINK_CHECK_NOTHING);
        gst_pad_set_active(output_.get(), TRUE);
        gst_pad_push_event(output_.get(), stream_start(has_group));
        gst_pad_push_event(output_.get(), gst_event_new_caps(scene_.caps().get()));
        gst_pad_push_event(output_.get(), new_segment());
    }

    void show(int frame_number) {
        g_object_set(selector_, "active-pad", input_.get(), nullptr);
        auto buffer = scene_.paint();
        buffer->pts = frame_number * Pipeline::kFrameTime;
        EXPECT_EQ(gst_pad_push(output_.get(), buffer.release()), GST_FLOW_OK);
    }

private:
    GstElement* selector_;
    Scene scene_;
    Ref<GstPad> input_;
    Ref<GstPad> output_;
};

class InputSelector : public testing::TestWithParam<bool> {};

TEST_P(InputSelector, ASwitchIsANewSceneAndNotMovement) {
    constexpr int kFramesInATurn = 5;
    const ScriptedModel model;
    const ScratchFile zones(kGate);
    Pipeline pipeline("input-selector name=selector sync-streams=false !" + model.detect() +
                      "! nputrack ! npuzones location=" + zones.path());
    ASSERT_TRUE(pipeline.set_state(GST_STATE_PLAYING));
    Camera cameras[] = {{pipeline.element("selector"), kLeft, GetParam()},
                        {pipeline.element("selector"), kRight, GetParam()}};
    for (int number = 0; number < 3 * kFramesInATurn; ++number)
        cameras[number / kFramesInATurn % 2].show(number);
    ASSERT_TRUE(pipeline.wait_for_frames(3 * kFramesInATurn));

    const auto frames = pipeline.frames();
    for (size_t number = 1; number < frames.size(); ++number) {
        const bool switches = number % kFramesInATurn == 0;
        EXPECT_EQ(id_in(frames[number]) > id_in(frames[number - 1]), switches) << number;
        EXPECT_EQ(frames[number].results().zones.at(1).inside, 1) << number;
    }
    const auto counts = frames.back().results().zones;
    EXPECT_EQ(counts.at(0).in + counts.at(0).out, 0);
    EXPECT_EQ(counts.at(1).in, 3);
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutGroupIds, InputSelector, testing::Bool());

TEST(NewScene, IsNotARepeatedStartOrASegmentOfTheSameStream) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! nputrack");
    pipeline.announce(kLeft);
    const MiniRef<GstEvent> start(stream_start(true));
    pipeline.send(gst_event_ref(start.get()));
    const uint64_t id = id_in(pipeline.pass(kLeft));

    pipeline.send(gst_event_copy(start.get()));
    pipeline.send(new_segment());
    EXPECT_EQ(id_in(pipeline.pass(kRight)), id);
}

TEST(NewScene, GetsNoLiveResultsOfTheOldOne) {
    ScriptedModel model;
    Pipeline pipeline(model.detect("live=true requests=1") + "! nputrack");
    model.hold();
    pipeline.pass(kLeft);
    ASSERT_TRUE(model.wait_for_started(1));
    pipeline.send(stream_start(true));
    EXPECT_THAT(pipeline.pass(kRight).objects(), IsEmpty());

    model.release(0);
    while (model.state().started < 2)
        ASSERT_THAT(pipeline.pass(kRight).objects(), IsEmpty());
    model.release_all();
    EXPECT_TRUE(has_box_on(pipeline.push_until_inferred(kRight), kRight.object));
}

TEST(NewScene, IsInferredAtOnceWhateverTheInterval) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("interval=400"));
    pipeline.pass(kLeft);
    pipeline.send(stream_start(true));
    EXPECT_TRUE(has_box_on(pipeline.pass(kRight), kRight.object));
    EXPECT_FALSE(pipeline.pass(kRight).results().inferred());
}

} // namespace
} // namespace npu::test
