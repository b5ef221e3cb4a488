// npuvpsssrc on another program's channel, on our stand-in for HiSilicon's libraries.

#include "base/shared_library.h"
#include "boards/board.h"
#include "npu/error.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

constexpr Rect kBox{80, 60, 80, 60};

class VpssSource : public testing::Test {
protected:
    VpssSource() {
        g_setenv("HISILICON_STAND_IN_SIZE", "320x240", TRUE);
        g_unsetenv("HISILICON_STAND_IN_FAULT");
    }

    void TearDown() override { EXPECT_EQ(loans(), 0); }

    int64_t loans() const { return system_.function<int64_t()>("stand_in_held_frames")(); }

    /// 0 is the streamer's.
    uint32_t pool_of(const Frame& frame) const {
        GstMapInfo map;
        EXPECT_TRUE(gst_buffer_map(frame.buffer.get(), &map, GST_MAP_READ));
        const auto pool = system_.function<uint32_t(const void*)>("stand_in_pool_at")(map.data);
        gst_buffer_unmap(frame.buffer.get(), &map);
        return pool;
    }

    bool is_on_loan(const Frame& frame) const { return pool_of(frame) != UINT32_MAX; }

    /// A sink that ignores strides then gets copies, and may keep them all.
    static void pad_the_rows() { g_setenv("HISILICON_STAND_IN_SIZE", "328x240", TRUE); }

    static void accept_strides(Pipeline& pipeline) {
        pipeline.probe(pipeline.pad("out", "sink"),
                       GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
                       [](GstPadProbeInfo* info) {
                           if (GST_QUERY_TYPE(info->data) != GST_QUERY_ALLOCATION)
                               return GST_PAD_PROBE_OK;
                           gst_query_add_allocation_meta(GST_QUERY(info->data),
                                                         GST_VIDEO_META_API_TYPE, nullptr);
                           return GST_PAD_PROBE_HANDLED;
                       });
    }

private:
    static SharedLibrary open_stand_in() {
        board::find_board();
        return {"libmpi.so", ""};
    }

    SharedLibrary system_ = open_stand_in();
};

TEST_F(VpssSource, LendsFramesWithTheirRealStrides) {
    pad_the_rows();
    const ScriptedModel model;
    Pipeline pipeline("npuvpsssrc num-buffers=3 !" + model.detect());
    accept_strides(pipeline);
    ASSERT_TRUE(pipeline.finish());
    ASSERT_EQ(pipeline.frames().size(), 3U);
    for (const Frame& frame : pipeline.frames()) {
        EXPECT_TRUE(is_on_loan(frame));
        EXPECT_EQ(gst_buffer_get_video_meta(frame.buffer.get())->stride[1], 336);
        EXPECT_TRUE(has_box_on(frame, {82, 60, 82, 60}));
    }
}

TEST_F(VpssSource, CopiesForASinkThatIgnoresStrides) {
    pad_the_rows();
    Pipeline pipeline("npuvpsssrc num-buffers=2");
    ASSERT_TRUE(pipeline.finish());
    const Frame frame = pipeline.frames().at(1);
    EXPECT_FALSE(is_on_loan(frame));
    EXPECT_EQ(gst_buffer_get_size(frame.buffer.get()), frame.info.size);
}

TEST_F(VpssSource, DoesNotCopyFramesOfTheDefaultLayout) {
    g_setenv("HISILICON_STAND_IN_SIZE", "1280x720", TRUE);
    Pipeline pipeline("npuvpsssrc num-buffers=1");
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(is_on_loan(pipeline.frames().at(0)));
}

TEST_F(VpssSource, FrameOutlivesThePipeline) {
    std::optional<Frame> kept;
    {
        Pipeline pipeline("npuvpsssrc num-buffers=2");
        accept_strides(pipeline);
        ASSERT_TRUE(pipeline.finish());
        kept = pipeline.frames().at(0);
    }
    EXPECT_EQ(loans(), 1);
    EXPECT_TRUE(is_on_loan(*kept));
}

TEST_F(VpssSource, OverlayDrawsInPlace) {
    const ScriptedModel model;
    Pipeline pipeline("npuvpsssrc num-buffers=1 !" + model.detect() + "! npuoverlay");
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(is_on_loan(pipeline.frames().at(0)));
    EXPECT_NE(pool_of(pipeline.frames().at(0)), 0U);
}

TEST_F(VpssSource, OverlayDrawsOnACopyOfTheStreamersFrame) {
    g_setenv("HISILICON_STAND_IN_FAULT", "no-vgs-driver", TRUE);
    const ScriptedModel model;
    Pipeline pipeline("npuvpsssrc num-buffers=1 !" + model.detect() +
                      "! npuoverlay show-labels=false show-scores=false");
    accept_strides(pipeline);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_FALSE(is_on_loan(pipeline.frames().at(0)));
    EXPECT_TRUE(lies_on(pipeline.frames().at(0).drawn_area(), kBox, 6));
}

TEST_F(VpssSource, StampsTheTimeOfCaptureAndReportsTheDelay) {
    constexpr GstClockTime kStandInDelay = 29 * GST_MSECOND;
    Pipeline pipeline("npuvpsssrc name=camera num-buffers=4");
    GstElement* camera = pipeline.element("camera");
    std::vector<GstClockTime> ages;
    pipeline.probe(pipeline.pad("camera", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                   [&](GstPadProbeInfo* info) {
                       ages.push_back(gst_clock_get_time(camera->clock) - camera->base_time -
                                      GST_BUFFER_PTS(info->data));
                       return GST_PAD_PROBE_OK;
                   });
    ASSERT_TRUE(pipeline.finish());
    ASSERT_EQ(ages.size(), 4U);
    for (const GstClockTime age : ages) {
        EXPECT_GE(age, kStandInDelay);
        EXPECT_LT(age, 60 * GST_SECOND);
    }

    const MiniRef<GstQuery> query(gst_query_new_latency());
    ASSERT_TRUE(gst_element_query(camera, query.get()));
    gboolean live = FALSE;
    GstClockTime least = 0;
    gst_query_parse_latency(query.get(), &live, &least, nullptr);
    EXPECT_TRUE(live);
    EXPECT_GE(least, kStandInDelay + 40 * GST_MSECOND);
}

TEST_F(VpssSource, FramesThatQueuedUpInAPauseDoNotTurnTimeBack) {
    pad_the_rows();
    g_setenv("HISILICON_STAND_IN_FAULT", "backlog", TRUE);
    Pipeline pipeline("npuvpsssrc");
    ASSERT_TRUE(pipeline.set_state(GST_STATE_PLAYING));
    ASSERT_TRUE(pipeline.wait_for_frames(20));
    ASSERT_TRUE(pipeline.set_state(GST_STATE_PAUSED));
    g_usleep(600'000);
    const int before = pipeline.frames().size();
    ASSERT_TRUE(pipeline.set_state(GST_STATE_PLAYING));
    ASSERT_TRUE(pipeline.wait_for_frames(before + 4));
    ASSERT_TRUE(pipeline.set_state(GST_STATE_NULL));

    std::vector<GstClockTime> times;
    for (const Frame& frame : pipeline.frames())
        times.push_back(GST_BUFFER_PTS(frame.buffer.get()));
    EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
}

TEST_F(VpssSource, FollowsTheRunningTimeWhenAnotherSourceIsRewound) {
    pad_the_rows();
    Pipeline pipeline("videotestsrc ! fakesink name=clip sync=true npuvpsssrc");
    ASSERT_TRUE(pipeline.set_state(GST_STATE_PLAYING));
    ASSERT_TRUE(pipeline.wait_for_frames(75));
    const auto latest = [&] { return GST_BUFFER_PTS(pipeline.frames().back().buffer.get()); };
    const GstClockTime before = latest();
    ASSERT_TRUE(
        gst_element_seek_simple(pipeline.element("clip"), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    for (int count = 76; count < 300 && latest() >= before; ++count)
        ASSERT_TRUE(pipeline.wait_for_frames(count));
    EXPECT_LT(latest(), before);
}

TEST_F(VpssSource, FollowsAChangeOfSize) {
    g_setenv("HISILICON_STAND_IN_FAULT", "resize", TRUE);
    const ScriptedModel model;
    Pipeline pipeline("npuvpsssrc num-buffers=9 !" + model.detect());
    ASSERT_TRUE(pipeline.finish());
    std::set<int> widths;
    for (const Frame& frame : pipeline.frames()) {
        const int width = frame.info.width / 4;
        const int height = frame.info.height / 4;
        EXPECT_TRUE(has_box_on(frame, {width, height, width, height}));
        widths.insert(frame.info.width);
    }
    EXPECT_EQ(widths, (std::set{240, 320}));
}

TEST_F(VpssSource, CapsFilterStatesRateAndColour) {
    Pipeline plain("npuvpsssrc num-buffers=1");
    ASSERT_TRUE(plain.finish());
    EXPECT_EQ(plain.frames().at(0).info.fps_n, 0);
    EXPECT_EQ(plain.frames().at(0).info.colorimetry.matrix, GST_VIDEO_COLOR_MATRIX_BT601);

    Pipeline stated("npuvpsssrc num-buffers=1 ! video/x-raw,framerate=30/1,colorimetry=bt709");
    ASSERT_TRUE(stated.finish());
    EXPECT_EQ(stated.frames().at(0).info.fps_n, 30);
    EXPECT_EQ(stated.frames().at(0).info.colorimetry.matrix, GST_VIDEO_COLOR_MATRIX_BT709);
}

TEST_F(VpssSource, SaysWhenThePipelineHoldsTheWholePool) {
    Pipeline pipeline("npuvpsssrc frame-timeout=200 buffers=3");
    accept_strides(pipeline);
    EXPECT_NE(pipeline.only_error().find("holds 3 of the camera's 3 buffers"), std::string::npos);
}

TEST_F(VpssSource, StopsWhileWaitingAndStartsAgain) {
    for (int round = 0; round < 3; ++round) {
        Pipeline pipeline("npuvpsssrc frame-timeout=600000 buffers=3");
        accept_strides(pipeline);
        for (const GstState state :
             {GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_PLAYING, GST_STATE_PAUSED})
            ASSERT_TRUE(pipeline.set_state(state));
        ASSERT_TRUE(pipeline.set_state(GST_STATE_PLAYING));
        ASSERT_TRUE(pipeline.wait_for_frames(3));
        EXPECT_TRUE(pipeline.set_state(GST_STATE_NULL));
        EXPECT_TRUE(pipeline.messages(GST_MESSAGE_ERROR).empty());
    }
}

} // namespace
} // namespace npu::test
