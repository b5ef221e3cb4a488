// What a long life costs: allocations, copies, descriptors and threads.

#include <algorithm>
#include <atomic>

#include "meta/meta.h"
#include "rig/heap.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

int entries_in(const char* folder) {
    const Handle<GDir, g_dir_close> dir(g_dir_open(folder, 0, nullptr));
    int count = 0;
    while (g_dir_read_name(dir.get()))
        ++count;
    return count;
}

/// The median growth of the heap over ten calls, since a leak shows in each of them.
template <typename Work>
ptrdiff_t usual_heap_growth(Work work) {
    std::array<ptrdiff_t, 10> growths{};
    for (ptrdiff_t& growth : growths) {
        const ptrdiff_t before = heap_bytes_in_use();
        work();
        growth = heap_bytes_in_use() - before;
    }
    std::sort(growths.begin(), growths.end());
    return growths[growths.size() / 2];
}

constexpr ModelOptions kSmallModel{{32, 32}};

TEST(Resources, ReturnAfterEachOf500Starts) {
    const ScriptedModel model(kSmallModel);
    Pipeline pipeline("videotestsrc ! video/x-raw,width=64,height=64 !" + model.detect() +
                      "! npupublish location=/dev/null ! npuoverlay show-labels=false " +
                      "show-scores=false");
    pipeline.forget_frames();
    const auto cycle = [&] {
        // Stopping catches frames at every stage.
        return pipeline.set_state(GST_STATE_PLAYING) &&
               gst_element_get_state(pipeline.bin(), nullptr, nullptr, GST_CLOCK_TIME_NONE) ==
                   GST_STATE_CHANGE_SUCCESS &&
               pipeline.set_state(GST_STATE_NULL);
    };
    ASSERT_TRUE(cycle());
    const int descriptors = entries_in("/proc/self/fd");
    const int threads = entries_in("/proc/self/task");

    const ptrdiff_t growth = usual_heap_growth([&] {
        for (int count = 0; count < 50; ++count) {
            ASSERT_TRUE(cycle());
            ASSERT_EQ(model.state().requests, 0);
            ASSERT_EQ(model.state().models, 0);
        }
    });
    EXPECT_EQ(model.state().loads, 501);
    EXPECT_LT(growth, 50 * 16) << "less than the smallest block for each start";
    EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
    // GLib keeps a few idle threads, and one that was joined stays listed for a moment.
    EXPECT_LE(entries_in("/proc/self/task"), threads + 8);
    EXPECT_TRUE(pipeline.messages(GST_MESSAGE_ERROR).empty());
}

/// How many of 40 frames leave npuinfer with outputs that are not in a request's own memory.
int copied_outputs(int batch, const std::string& after_infer) {
    ModelOptions options;
    options.batch = batch;
    const ScriptedModel model(options);
    std::atomic<int> copied{0};
    Pipeline pipeline("npupreprocess !" + model.infer("name=infer batch-timeout=60000") +
                      after_infer);
    pipeline.probe(pipeline.pad("infer", "src"), GST_PAD_PROBE_TYPE_BUFFER, [&](auto* info) {
        const auto& outputs = *gst::Attachment<FrameOutputs>::find(GST_BUFFER(info->data))->payload;
        copied +=
            model.state().output_addresses.count(outputs.parts[0].outputs.tensors[0].data) == 0;
        return GST_PAD_PROBE_OK;
    });
    pipeline.push_numbered(40);
    EXPECT_TRUE(pipeline.finish());
    return copied;
}

TEST(Resources, OutputsAreCopiedOnlyWhenRequestsRunShort) {
    EXPECT_EQ(copied_outputs(1, "! npuyolodecode"), 0);
    EXPECT_EQ(copied_outputs(4, "! npuyolodecode"), 0);
    EXPECT_GT(copied_outputs(1, ""), 0) << "the sink keeps every output";
}

struct HeapUse {
    size_t large_blocks;
    ptrdiff_t usual_growth; ///< In a tenth of the frames.
};

/// Of the frames after the first 300, which fill pools and caches.
HeapUse heap_use(int frames, bool shared) {
    const ScriptedModel model(kSmallModel);
    Pipeline pipeline(model.detect() + "! npupublish location=/dev/null ! npuoverlay");
    pipeline.forget_frames();
    const Scene scene{"NV12", {96, 64}, {20, 30, 40, 20}};
    const auto picture = scene.paint();
    std::vector<uint8_t> pixels(gst_buffer_get_size(picture.get()));
    gst_buffer_extract(picture.get(), 0, pixels.data(), pixels.size());

    // Like a camera's ring, it is longer than the frames in flight.
    std::vector<std::vector<uint8_t>> ring(8, pixels);
    int pushed = 0;
    const auto play = [&](int count) {
        for (const int end = pushed + count; pushed < end; ++pushed) {
            auto& memory = ring[pushed % ring.size()] = pixels;
            pipeline.push(
                scene, MiniRef<GstBuffer>(
                           shared ? gst_buffer_copy(picture.get())
                                  : gst_buffer_new_wrapped_full({}, memory.data(), memory.size(), 0,
                                                                memory.size(), nullptr, nullptr)));
        }
        gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
        EXPECT_TRUE(pipeline.wait_for_frames(pushed));
    };
    play(300);
    const size_t blocks_before = large_allocations();
    const ptrdiff_t growth = usual_heap_growth([&] { play(frames / 10); });
    return {large_allocations() - blocks_before, growth};
}

class Heap : public testing::Test {
protected:
    // Spare requests are made when first needed, which depends on how the threads run.
    static constexpr size_t kLateBlocks = 20;

private:
    void SetUp() override {
        if (!can_watch_heap())
            GTEST_SKIP() << "allocations cannot be counted in this build";
    }
};

TEST_F(Heap, StaysFlatOver10000Frames) {
    const HeapUse use = heap_use(10'000, false);
    EXPECT_LE(use.large_blocks, kLateBlocks);
    EXPECT_LT(use.usual_growth, 1000) << "a byte for each frame";
}

TEST_F(Heap, CopiesOfSharedFramesAreRecycled) {
    EXPECT_LE(heap_use(500, true).large_blocks, kLateBlocks);
}

} // namespace
} // namespace npu::test
