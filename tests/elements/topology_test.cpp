// Queues, tees, small pools and several models around the elements.

#include "base/text.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

constexpr int kFrames = 30;

struct Insert {
    const char* name;
    const char* elements;
};

constexpr Insert kInserts[] = {
    {"Queue", "queue"},
    {"ShortQueue", "queue max-size-buffers=1"},
    // It holds more frames than there are requests.
    {"HoardingQueue", "queue min-threshold-buffers=24"},
    // The side branch keeps every frame, with all that rides on it.
    {"Tee", "tee name=t ! queue ! fakesink t. ! queue"},
    {"TeeWithoutQueues", "tee name=t ! fakesink t."},
};

class Between : public testing::TestWithParam<Insert> {};

INSTANTIATE_TEST_SUITE_P(, Between, testing::ValuesIn(kInserts),
                         [](const auto& info) { return info.param.name; });

TEST_P(Between, AnyTwoElements) {
    for (const int batch : {1, 3}) {
        for (int joint = 0; joint < 4; ++joint) {
            SCOPED_TRACE(testing::Message() << "batch " << batch << ", joint " << joint);
            ModelOptions options;
            options.batch = batch;
            const ScriptedModel model(options);
            std::vector<std::string> parts{"npupreprocess", model.infer("batch-timeout=1"),
                                           "npuyolodecode", "npuoverlay show-labels=false"};
            parts.emplace(parts.begin() + joint, GetParam().elements);
            Pipeline pipeline(join(parts, " ! "));
            pipeline.push_numbered(kFrames);
            ASSERT_TRUE(pipeline.finish());
            EXPECT_TRUE(are_numbered(pipeline.frames(), kFrames));
            EXPECT_LE(model.state().requests, 5);
        }
    }
}

TEST(Topology, FramesDroppedAfterPreprocessingFreeTheirSlots) {
    ModelOptions options;
    options.batch = 2;
    const ScriptedModel model(options);
    Pipeline pipeline(model.detect("name=infer requests=1"));
    pipeline.probe(pipeline.pad("infer", "sink"), GST_PAD_PROBE_TYPE_BUFFER, [](auto* info) {
        return GST_BUFFER_OFFSET(info->data) % 3 == 0 ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
    });
    pipeline.push_numbered(kFrames);
    ASSERT_TRUE(pipeline.finish());
    const auto frames = pipeline.frames();
    for (int index = 0; index < kFrames / 3; ++index)
        EXPECT_TRUE(has_box_on(frames.at(index), Scene::numbered(3 * index).object));
}

TEST(Topology, SourceWithFewerBuffersThanRequests) {
    for (const int batch : {1, 4}) {
        for (const guint buffers : {2, 3, 4}) {
            ModelOptions options;
            options.batch = batch;
            const ScriptedModel model(options);
            Pipeline pipeline(model.detect("requests=4 batch-timeout=1") + "! npuoverlay");
            pipeline.forget_frames();

            const auto picture = Scene().paint();
            const gsize size = gst_buffer_get_size(picture.get());
            const Ref<GstBufferPool> pool(gst_buffer_pool_new());
            GstStructure* config = gst_buffer_pool_get_config(pool.get());
            gst_buffer_pool_config_set_params(config, nullptr, size, buffers, buffers);
            ASSERT_TRUE(gst_buffer_pool_set_config(pool.get(), config));
            ASSERT_TRUE(gst_buffer_pool_set_active(pool.get(), TRUE));
            for (int index = 0; index < kFrames; ++index) {
                GstBuffer* buffer = nullptr;
                ASSERT_EQ(gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr),
                          GST_FLOW_OK);
                gst_buffer_memset(buffer, 0, 200, size);
                ASSERT_EQ(pipeline.push({}, MiniRef<GstBuffer>(buffer)), GST_FLOW_OK);
            }
            EXPECT_TRUE(pipeline.wait_for_frames(kFrames));
            gst_buffer_pool_set_active(pool.get(), FALSE);
        }
    }
}

ModelOptions other_model() {
    ModelOptions options{{192, 160}, DataType::UInt8};
    options.class_id = 1;
    options.score = 0.5F;
    return options;
}

TEST(TwoModels, ShareOnePreprocessAcrossATee) {
    const ScriptedModel first;
    const ScriptedModel second(other_model());
    Pipeline pipeline("npupreprocess ! tee name=t ! queue !" + first.infer() +
                      "! npuyolodecode ! fakesink name=out t. ! queue !" + second.infer() +
                      "! npuyolodecode ! fakesink name=other");
    pipeline.push_numbered(kFrames);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), kFrames));
    EXPECT_TRUE(are_numbered(pipeline.frames("other"), kFrames));
    EXPECT_EQ(pipeline.frames("other").at(0).objects().at(0).class_id, 1);
}

TEST(TwoModels, InSeriesAddUpTheirObjects) {
    const ScriptedModel weaker(other_model());
    const ScriptedModel stronger;
    Pipeline pipeline(weaker.detect() + "!" + stronger.detect());
    pipeline.push_numbered(kFrames);
    ASSERT_TRUE(pipeline.finish());
    const auto frames = pipeline.frames();
    for (int number = 0; number < kFrames; ++number) {
        const auto objects = frames.at(number).objects();
        ASSERT_EQ(objects.size(), 2U);
        for (const int class_id : {0, 1}) {
            EXPECT_EQ(objects[class_id].class_id, class_id);
            EXPECT_TRUE(lies_on(objects[class_id].box, Scene::numbered(number).object, 2.5F));
        }
    }
}

TEST(TwoModels, OneReplacesTheOtherWhileTheRestPlays) {
    const ScriptedModel first;
    const ScriptedModel second(other_model());
    Pipeline pipeline(first.detect("name=infer"));
    pipeline.push_numbered(3);
    // The last frame may have arrived while its push has not yet returned.
    gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());

    GstElement* infer = pipeline.element("infer");
    const Ref<GstPad> feed(gst_pad_get_peer(pipeline.pad("infer", "sink")));
    gst_pad_unlink(feed.get(), pipeline.pad("infer", "sink"));
    gst_element_set_state(infer, GST_STATE_READY);
    g_object_set(infer, "model", second.path().c_str(), nullptr);
    ASSERT_TRUE(gst_element_sync_state_with_parent(infer));
    gst_pad_link(feed.get(), pipeline.pad("infer", "sink"));

    pipeline.push_numbered(3);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), 6));
    EXPECT_EQ(pipeline.frames().at(3).objects().at(0).class_id, 1);
    EXPECT_EQ(first.state().models, 0);
}

} // namespace
} // namespace npu::test
