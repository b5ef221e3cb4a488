// Frames that pass without being inferred: live, interval and QoS.

#include <thread>

#include <gmock/gmock.h>

#include "infer/pacer.h"
#include "npu/error.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kLive = "live=true requests=1";

std::vector<int> inferred_frames(const Pipeline& pipeline) {
    std::vector<int> numbers;
    for (const Frame& frame : pipeline.frames()) {
        if (frame.results().inferred())
            numbers.push_back(frame.buffer->offset);
    }
    return numbers;
}

/// Reading its pixels is an error.
MiniRef<GstBuffer> unreadable_frame() {
    return MiniRef<GstBuffer>(gst_buffer_new_allocate(nullptr, 1, nullptr));
}

TEST(Live, FramesPassWhileTheModelRunsAndItsResultsRideALaterOne) {
    ScriptedModel model;
    Pipeline pipeline(model.detect(kLive));
    model.hold();
    pipeline.push_numbered(10);
    ASSERT_TRUE(pipeline.wait_for_frames(10));
    EXPECT_THAT(inferred_frames(pipeline), ElementsAre());

    model.release(0);
    const Frame frame = pipeline.push_until_inferred(Scene::numbered(5));
    EXPECT_TRUE(has_box_on(frame, Scene::numbered(0).object));
    const SourceFrame source = frame.results().stages.at(0).late_from.value_or(SourceFrame{99});
    EXPECT_EQ(source.number, 0U);
    EXPECT_EQ(source.pts_ns, 0U);
    model.release_all();
}

TEST(Live, ATrackerGivesEachFrameItsBoxThoughARunTakesSix) {
    constexpr int kFramesInARun = 6; // 200 ms at 30 fps.
    ScriptedModel model;
    Pipeline pipeline(model.detect(std::string(kLive) + " name=infer") + "! nputrack");
    pipeline.probe(pipeline.pad("infer", "sink"), GST_PAD_PROBE_TYPE_BUFFER, [](auto* info) {
        GST_BUFFER_PTS(info->data) = GST_BUFFER_OFFSET(info->data) * GST_SECOND / 30;
        return GST_PAD_PROBE_OK;
    });
    model.hold();
    int runs_seen = 0;
    for (int number = 0; number < 15 * kFramesInARun; ++number) {
        if (const int run = model.state().finished; number > 0 && number % kFramesInARun == 0) {
            model.release(run);
            ASSERT_TRUE(model.wait_for_finished(run + 1));
        }
        const Scene scene{"NV12", {320, 240}, {20 + 2 * number, 60, 80, 100}};
        const Frame frame = pipeline.pass(scene);
        runs_seen += frame.results().inferred();
        if (runs_seen == 0)
            continue;
        // The first results cannot tell its speed.
        ASSERT_TRUE(has_box_on(frame, scene.object, runs_seen < 5 ? 80 : 8)) << number;
        EXPECT_TRUE(frame.objects()[0].predicted) << number;
    }
    EXPECT_GE(runs_seen, 5);
    model.release_all();
}

TEST(Live, PixelsAreNotReadWhileNoRequestIsFree) {
    ScriptedModel model;
    Pipeline pipeline(model.detect("live=true requests=2"));
    model.hold();
    pipeline.push_numbered(2);
    ASSERT_TRUE(model.wait_for_started(2));
    for (int frame = 0; frame < 5; ++frame)
        EXPECT_EQ(pipeline.push({}, unreadable_frame()), GST_FLOW_OK);
    EXPECT_TRUE(pipeline.finish()) << "nor does the end wait for the model";
    EXPECT_EQ(pipeline.frames().size(), 7U);
    EXPECT_EQ(model.state().started, 2);
    model.release_all();
}

TEST(Live, LateResultsFollowAChangeOfSize) {
    ScriptedModel model;
    Pipeline pipeline(model.detect(kLive));
    model.hold();
    pipeline.push({});
    ASSERT_TRUE(pipeline.wait_for_frames(1));
    model.release(0);
    const Frame frame = pipeline.push_until_inferred({"NV12", {640, 480}});
    EXPECT_TRUE(has_box_on(frame, {160, 120, 240, 200}, 5));
    model.release_all();
}

TEST(Live, ResultsFromBeforeAFlushAreDropped) {
    ScriptedModel model;
    Pipeline pipeline(model.detect(kLive));
    model.hold();
    pipeline.push_numbered(1);
    ASSERT_TRUE(model.wait_for_started(1) && pipeline.wait_for_frames(1));
    pipeline.flush();
    model.release_all();
    EXPECT_TRUE(has_box_on(pipeline.push_until_inferred({}), Scene().object));
}

TEST(Live, AModelWithABatchDoesNotWaitToFillIt) {
    ModelOptions options;
    options.batch = 4;
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect("live=true batch-timeout=60000"));
    pipeline.push({});
    EXPECT_TRUE(model.wait_for_finished(1));
}

TEST(Live, AFailedRunIsAnError) {
    ScriptedModel model;
    model.fail_from(0, std::make_exception_ptr(Error(Error::Kind::Runtime, "It broke.")));
    Pipeline pipeline(model.detect(kLive));
    while (pipeline.push({}) == GST_FLOW_OK)
        std::this_thread::yield();
    EXPECT_THAT(pipeline.only_error(), HasSubstr("npuinfer: It broke."));
}

TEST(Live, AddsNoLatency) {
    ModelOptions options;
    options.run_time = std::chrono::milliseconds(20);
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect(kLive));
    pipeline.push_until_inferred({});
    EXPECT_EQ(pipeline.latency().first, Pipeline::kSourceLatency);
}

TEST(Live, TilesAreCutFromAFrameThatHasLeft) {
    ScriptedModel model;
    // Only the first frame is inferred, for a later one's results could outdate it.
    Pipeline pipeline("npupreprocess regions=tiles !" + model.infer(kLive) +
                      "interval=1000000 ! npuyolodecode");
    model.hold();
    pipeline.push_numbered(3);
    ASSERT_TRUE(pipeline.wait_for_frames(3));
    model.release_all();
    EXPECT_TRUE(has_box_on(pipeline.push_until_inferred({}), Scene::numbered(0).object));
}

TEST(Interval, OnlyOneFrameInSoManyIsReadAndInferred) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("interval=3"));
    for (int number = 0; number < 8; ++number)
        pipeline.push(Scene::numbered(number), number % 3 == 0 ? nullptr : unreadable_frame());
    ASSERT_TRUE(pipeline.finish());
    EXPECT_THAT(inferred_frames(pipeline), ElementsAre(0, 3, 6));

    const auto frames = pipeline.frames();
    ASSERT_EQ(frames.size(), 8U);
    EXPECT_TRUE(has_box_on(frames[3], Scene::numbered(3).object));
    EXPECT_FALSE(frames[3].results().stages.at(0).late_from);
    EXPECT_TRUE(frames[4].objects().empty());
}

TEST(Interval, ABatchThatCannotFillDoesNotHoldUpTheStream) {
    ModelOptions options;
    options.batch = 4;
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect("interval=50 requests=1 batch-timeout=60000"));
    pipeline.push_numbered(60);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_THAT(inferred_frames(pipeline), ElementsAre(0, 50));
}

/// The frames that are inferred, of `count`, if the sink finds the first so late.
std::vector<int> inferred_when_late(const char* settings, GstClockTimeDiff late_by, int count) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect(settings));
    pipeline.push_numbered(1);
    EXPECT_TRUE(pipeline.wait_for_frames(1));
    gst_pad_push_event(pipeline.pad("out", "sink"),
                       gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, late_by, 0));
    pipeline.push_numbered(count - 1);
    EXPECT_TRUE(pipeline.finish());
    EXPECT_EQ(pipeline.frames().size(), count);
    return inferred_frames(pipeline);
}

TEST(Qos, FramesThatWouldBeLatePassUninferred) {
    EXPECT_THAT(inferred_when_late("qos=true", 2 * Pipeline::kFrameTime, 6), ElementsAre(0, 4, 5));
}

TEST(Qos, IsOffByDefault) {
    EXPECT_THAT(inferred_when_late("", GST_SECOND, 3), ElementsAre(0, 1, 2));
}

TEST(Qos, ASinkThatIsAlwaysLateDoesNotEndResults) {
    EXPECT_THAT(inferred_when_late("qos=true", 100 * GST_SECOND, 40),
                ElementsAre(0, Pacer::kMaxLateFrames + 1));
}

} // namespace
} // namespace npu::test
