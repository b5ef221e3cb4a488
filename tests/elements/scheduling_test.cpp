// npuinfer's threads: order, batches, flushes, shutdown and queries.

#include <future>
#include <random>

#include <gmock/gmock.h>

#include "infer/latency_estimate.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// So long that a batch runs only for the reason under test.
constexpr const char* kNoTimeout = "batch-timeout=60000";

ModelOptions batch_of(int slots) {
    ModelOptions options;
    options.batch = slots;
    return options;
}

GstEvent* new_marker() {
    return gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("marker"));
}

/// Pushes until it is refused, which it cannot be while it waits for room.
std::future<GstFlowReturn> keep_pushing(Pipeline& pipeline) {
    pipeline.announce({});
    return std::async(std::launch::async, [source = pipeline.source()] {
        GstFlowReturn flow = GST_FLOW_OK;
        while (flow == GST_FLOW_OK)
            flow = gst_pad_push(source, Scene().paint().release());
        return flow;
    });
}

TEST(Requests, RunSideBySideAndLeaveInOrder) {
    ScriptedModel model;
    Pipeline pipeline(model.detect("requests=4"));
    model.hold();
    for (int run = 0; run < 4; ++run) {
        pipeline.push_numbered(1);
        ASSERT_TRUE(model.wait_for_started(run + 1));
        if (run == 1)
            pipeline.send(new_marker());
    }
    for (int run = 3; run > 0; --run) {
        model.release(run);
        ASSERT_TRUE(model.wait_for_finished(4 - run));
    }
    EXPECT_TRUE(pipeline.frames().empty());

    model.release(0);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 4));
    EXPECT_THAT(pipeline.arrivals(),
                ElementsAre("stream-start", "caps", "segment", "frame", "frame",
                            "custom-downstream", "frame", "frame", "eos"));
}

TEST(Requests, FrameLeavesWithoutWaitingForTheNext) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("requests=4"));
    pipeline.push_numbered(1);
    EXPECT_TRUE(pipeline.wait_for_frames(1));
}

TEST(Requests, EachKeepsItsGeometryAcrossCapsChanges) {
    const Scene scenes[] = {{},
                            {"RGB", {200, 300}, {20, 150, 60, 100}},
                            {"YUY2", {256, 64}, {180, 10, 50, 40}},
                            {"YUY2", {256, 64}, {20, 10, 50, 40}, ",framerate=5/1"}};
    ScriptedModel model;
    Pipeline pipeline(model.detect("requests=4") + "! npuoverlay");
    model.hold();
    for (const Scene& scene : scenes)
        ASSERT_EQ(pipeline.push(scene), GST_FLOW_OK);
    ASSERT_TRUE(model.wait_for_started(4));
    model.release_all();
    ASSERT_TRUE(pipeline.finish());

    const auto frames = pipeline.frames();
    for (size_t index = 0; index < std::size(scenes); ++index) {
        EXPECT_EQ(frames.at(index).info.width, scenes[index].size.width);
        EXPECT_TRUE(has_box_on(frames.at(index), scenes[index].object));
    }
}

TEST(Batch, PartialOneRunsAtTheEnd) {
    const ScriptedModel model(batch_of(4));
    Pipeline pipeline(model.detect(kNoTimeout));
    pipeline.push_numbered(7);
    ASSERT_TRUE(pipeline.wait_for_frames(4));
    EXPECT_EQ(model.state().last_slots, 4);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 7));
    EXPECT_EQ(model.state().started, 2);
    EXPECT_EQ(model.state().last_slots, 3);
}

TEST(Batch, PartialOneRunsAfterTheTimeout) {
    const ScriptedModel model(batch_of(4));
    Pipeline pipeline(model.detect("batch-timeout=5"));
    for (int count = 1; count <= 6; ++count) {
        pipeline.push_numbered(1);
        ASSERT_TRUE(pipeline.wait_for_frames(count));
    }
    EXPECT_TRUE(are_numbered(pipeline.frames(), 6));
}

TEST(Batch, PartialOneRunsOnACapsChange) {
    const ScriptedModel model(batch_of(4));
    Pipeline pipeline(model.detect(kNoTimeout));
    pipeline.push_numbered(2);
    pipeline.announce({"RGB"});
    EXPECT_TRUE(pipeline.wait_for_frames(2));
}

TEST(Batch, PartialOneLeavesBeforeADrainQueryReturns) {
    const ScriptedModel model(batch_of(4));
    Pipeline pipeline(model.detect(kNoTimeout));
    pipeline.push_numbered(2);
    gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 2));
}

TEST(Flush, FreesABlockedSourceAndDropsFramesInFlight) {
    ScriptedModel model;
    Pipeline pipeline(model.detect());
    model.hold();
    auto pushing = keep_pushing(pipeline);
    EXPECT_TRUE(model.wait_for_started(2));
    pipeline.send(gst_event_new_flush_start());
    EXPECT_EQ(pushing.get(), GST_FLOW_FLUSHING);
    pipeline.flush();

    model.release_all();
    pipeline.push_numbered(10);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 10));
}

TEST(Flush, DropsAPartialBatch) {
    const ScriptedModel model(batch_of(4));
    Pipeline pipeline(model.detect(kNoTimeout));
    pipeline.push_numbered(3);
    pipeline.flush();
    EXPECT_TRUE(has_box_on(pipeline.run({}), Scene().object));
    EXPECT_EQ(model.state().started, 1);
}

TEST(Flush, RestartsAnEndedStream) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect());
    pipeline.push_numbered(1);
    ASSERT_TRUE(pipeline.finish());
    pipeline.flush();
    pipeline.push_numbered(1);
    ASSERT_TRUE(pipeline.wait_for_frames(2));
    EXPECT_TRUE(are_numbered(pipeline.frames(), 2));
}

TEST(Flush, KeepsCapsThatWaitedBehindARequest) {
    ScriptedModel model;
    Pipeline pipeline(model.detect());
    model.hold();
    pipeline.push({});
    const Scene next{"RGB", {200, 300}};
    pipeline.announce(next);
    pipeline.flush();
    model.release_all();
    EXPECT_EQ(pipeline.run(next).info.width, 200);
}

TEST(Flush, KeepsCapsThatMetAFlushingPad) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("name=infer"));
    GstPad* output = pipeline.pad("infer", "src");
    Monitor<bool> blocked;
    pipeline.probe(output, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, [&](auto* info) {
        if (GST_BUFFER_OFFSET(info->data) > 0)
            return GST_PAD_PROBE_PASS;
        blocked.change([](bool& value) { value = true; });
        return GST_PAD_PROBE_OK;
    });
    pipeline.push({});
    ASSERT_TRUE(blocked.wait_until([](bool value) { return value; }));
    const Scene next{"RGB", {200, 300}};
    pipeline.announce(next);

    // Stretches the moment in which the pad flushes but its task does not know yet.
    gst_pad_push_event(output, gst_event_new_flush_start());
    gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
    pipeline.flush();
    EXPECT_EQ(pipeline.run(next).info.width, 200);
}

TEST(Flush, SeekReturnsWhileRequestsAreBlocked) {
    ScriptedModel model;
    Pipeline pipeline("videotestsrc ! video/x-raw,framerate=10/1 !" + model.detect());
    model.hold();
    pipeline.set_state(GST_STATE_PAUSED);
    ASSERT_TRUE(model.wait_for_started(2));
    ASSERT_TRUE(gst_element_seek(pipeline.bin(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 GST_SEEK_TYPE_SET, 5 * GST_SECOND, GST_SEEK_TYPE_SET,
                                 5450 * GST_MSECOND));
    model.release_all();
    ASSERT_TRUE(pipeline.finish());
    EXPECT_EQ(pipeline.frames().at(0).buffer->pts, 5 * GST_SECOND);
    EXPECT_EQ(pipeline.frames().at(4).buffer->pts, 5400 * GST_MSECOND);
}

TEST(Shutdown, AbandonsABlockedRequestWhichKeepsItsModel) {
    ScriptedModel model;
    model.hold();
    {
        Pipeline pipeline("videotestsrc !" + model.detect());
        pipeline.set_state(GST_STATE_PLAYING);
        ASSERT_TRUE(model.wait_for_started(2));
        EXPECT_TRUE(pipeline.set_state(GST_STATE_NULL));
        EXPECT_TRUE(pipeline.messages(GST_MESSAGE_ERROR).empty());
    }
    EXPECT_EQ(model.state().finished, 0);
    EXPECT_EQ(model.state().models, 1);
}

TEST(Shutdown, MayCrossAFlush) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("name=infer"));
    pipeline.push({});
    GstPad* output = pipeline.pad("infer", "src");
    // The first half of a state change, in the middle of the flush.
    pipeline.probe(pipeline.pad("out", "sink"), GST_PAD_PROBE_TYPE_EVENT_FLUSH, [&](auto* info) {
        if (GST_EVENT_TYPE(info->data) == GST_EVENT_FLUSH_STOP)
            gst_pad_set_active(output, FALSE);
        return GST_PAD_PROBE_OK;
    });
    pipeline.send(gst_event_new_flush_start());
    pipeline.send(gst_event_new_flush_stop(TRUE));
    // With no task to take it out, what entered now could block its source for ever.
    EXPECT_FALSE(gst_pad_send_event(pipeline.pad("infer", "sink"), new_marker()));
}

TEST(Shutdown, MayMeetNewCapsInAFilterThatIsHalfStopped) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "name=decode");
    pipeline.pass({});
    // A state change closes an element's output first.
    gst_pad_set_active(pipeline.pad("decode", "src"), FALSE);
    const Scene next{"RGB"};
    pipeline.push(next);
    gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
    // Any other refusal would make a source post "Internal data stream error".
    EXPECT_EQ(pipeline.push(next), GST_FLOW_FLUSHING);
}

TEST(Flow, EndOfStreamDownstreamStopsTheSource) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! fakesink name=out num-buffers=3");
    EXPECT_EQ(keep_pushing(pipeline).get(), GST_FLOW_EOS);
}

TEST(Queries, LatencyCoversTheWaitForABatch) {
    const ScriptedModel model(batch_of(2));
    Pipeline pipeline(model.detect("name=infer batch-timeout=30"));
    pipeline.announce({});
    EXPECT_EQ(pipeline.latency().first, Pipeline::kSourceLatency);

    pipeline.push({});
    ASSERT_TRUE(pipeline.wait_for_frames(1));
    const auto [least, most] = pipeline.latency();
    EXPECT_GE(least, Pipeline::kSourceLatency + 30 * GST_MSECOND);
    EXPECT_EQ(most - least, Pipeline::kSourceLatency);
    EXPECT_THAT(pipeline.messages(GST_MESSAGE_LATENCY),
                testing::Contains(testing::Pointee(
                    testing::Field(&GstMessage::src, GST_OBJECT(pipeline.element("infer"))))));
}

class Latency : public testing::Test {
protected:
    using Duration = LatencyEstimate::Duration;

    /// Counts the changes in so much video of 25 fps, whose frames take what `time` gives.
    template <typename Time>
    int changes_in(Duration length, Time time) {
        int changes = 0;
        for (const auto end = now_ + length; now_ < end; now_ += 40ms) {
            const Duration measured = time();
            changes += estimate_.update(measured, now_);
            EXPECT_GE(estimate_.announced(), measured);
        }
        return changes;
    }

    LatencyEstimate estimate_;
    LatencyEstimate::Clock::time_point now_;
};

TEST_F(Latency, OfAFastModelSettlesOnABusySystemAndFallsAfterwards) {
    std::mt19937 random;
    const auto under_load = [&] { return 1ms * (random() % 100 == 0 ? random() % 40 + 1 : 1); };
    EXPECT_LE(changes_in(1min, under_load), 8);
    EXPECT_LE(changes_in(1h, under_load), 1);
    EXPECT_EQ(changes_in(2min, [] { return 1ms; }), 1);
    EXPECT_EQ(estimate_.announced(), 6ms);
}

TEST_F(Latency, ForgetsASlowFirstRunAndARareStallWithinSeconds) {
    for (int stall = 0; stall < 3; ++stall) {
        changes_in(40ms, [] { return 2s; });
        EXPECT_EQ(changes_in(3s, [] { return 20ms; }), 1);
        EXPECT_EQ(estimate_.announced(), 30ms);
        EXPECT_EQ(changes_in(5min, [] { return 20ms; }), 0);
    }
}

TEST_F(Latency, ForgetsARareStallLongAfterAnEarlyDelay) {
    changes_in(40ms, [] { return 2s; });
    changes_in(3s, [] { return 20ms; });
    EXPECT_EQ(changes_in(40ms, [] { return 31ms; }), 1);
    EXPECT_EQ(changes_in(1h, [] { return 20ms; }), 0);

    changes_in(40ms, [] { return 2s; });
    changes_in(3s, [] { return 20ms; });
    EXPECT_EQ(estimate_.announced(), 30ms);
}

MiniRef<GstQuery> allocation_of(Pipeline& pipeline) {
    pipeline.announce({});
    MiniRef<GstQuery> query(gst_query_new_allocation(Scene().caps().get(), TRUE));
    EXPECT_TRUE(gst_pad_peer_query(pipeline.source(), query.get()));
    return query;
}

/// The size, the least and the most of the buffers.
std::array<guint, 3> pool_in(const MiniRef<GstQuery>& query) {
    std::array<guint, 3> pool{};
    gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, &pool[0], &pool[1], &pool[2]);
    return pool;
}

TEST(Queries, AllocationDeclaresHeldFrames) {
    const ScriptedModel model(batch_of(2));
    Pipeline pipeline(model.detect("requests=3") + "! npuoverlay ! npupublish");
    EXPECT_THAT(pool_in(allocation_of(pipeline)), ElementsAre(320 * 240 * 3 / 2, 3 * 2 + 1, 0));
}

TEST(Queries, AllocationAddsToTheSinksNeeds) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("requests=4") + "! npuoverlay ! npupublish");
    pipeline.probe(pipeline.pad("out", "sink"), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                   [](auto* info) {
                       GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
                       if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
                           return GST_PAD_PROBE_OK;
                       gst_query_add_allocation_pool(query, nullptr, 200'000, 2, 3);
                       gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
                       return GST_PAD_PROBE_HANDLED;
                   });
    const auto query = allocation_of(pipeline);
    EXPECT_THAT(pool_in(query), ElementsAre(200'000, 7, 7));
    EXPECT_TRUE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));
}

} // namespace
} // namespace npu::test
