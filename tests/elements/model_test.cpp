// The life of a loaded model: streams share it, and another replaces it while they play.

#include <deque>
#include <future>

#include <gmock/gmock.h>

#include "base/text.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::HasSubstr;

constexpr int kStreams = 8;

std::deque<Pipeline> streams_of(const std::string& line, int count = kStreams) {
    std::deque<Pipeline> streams;
    for (int index = 0; index < count; ++index)
        streams.emplace_back(line).announce({});
    return streams;
}

int count_inferred(const Pipeline& pipeline) {
    const auto frames = pipeline.frames();
    return std::count_if(frames.begin(), frames.end(),
                         [](const Frame& frame) { return frame.results().inferred(); });
}

TEST(Sharing, StreamsWithTheSameSettingsLoadOnceAndKeepTheirOwnResults) {
    for (const int batch : {1, 3}) {
        ModelOptions options;
        options.batch = batch;
        const ScriptedModel model(options);
        auto streams = streams_of(model.detect("batch-timeout=1"));
        std::deque<std::future<void>> pushers;
        for (int index = 0; index < kStreams; ++index)
            pushers.push_back(std::async(std::launch::async, [&, index] {
                streams[index].push_numbered(5 + index);
                EXPECT_TRUE(streams[index].finish());
                EXPECT_TRUE(are_numbered(streams[index].frames(), 5 + index));
            }));
        pushers.clear();
        EXPECT_EQ(model.state().loads, 1);
    }
}

TEST(Sharing, OtherSettingsLoadAgain) {
    const ScriptedModel model;
    const auto one = streams_of(model.detect("requests=1"), 1);
    const auto other = streams_of(model.detect("requests=2"), 1);
    EXPECT_EQ(model.state().loads, 2);
}

TEST(Sharing, StreamsFillABatchTogether) {
    ModelOptions options;
    options.batch = 3;
    const ScriptedModel model(options);
    auto streams = streams_of(model.detect("batch-timeout=60000"), 3);
    for (int index = 0; index < 3; ++index)
        streams[index].push(Scene::numbered(index));
    for (int index = 0; index < 3; ++index) {
        ASSERT_TRUE(streams[index].wait_for_frames(1));
        EXPECT_TRUE(has_box_on(streams[index].frames()[0], Scene::numbered(index).object));
    }
    EXPECT_EQ(model.state().started, 1);
}

TEST(Sharing, AFasterCameraGetsNoLargerShare) {
    constexpr int kRunsEach = 6;
    ScriptedModel model;
    auto streams = streams_of(model.detect("live=true requests=1"));
    const Scene scene{"GRAY8", {32, 32}, {8, 8, 16, 16}};
    const auto push_round = [&] {
        for (Pipeline& stream : streams)
            stream.pass(scene);
        for (int more = 0; more < 3; ++more)
            streams[0].pass(scene);
    };
    model.hold();
    for (int run = 0; run < kStreams * kRunsEach; ++run) {
        do
            push_round();
        while (model.state().started <= run);
        model.release(run);
    }
    for (const Pipeline& stream : streams)
        EXPECT_NEAR(count_inferred(stream), kRunsEach, 2);
    model.release_all();
}

TEST(Sharing, AStalledStreamHoldsUpNoOther) {
    const ScriptedModel model;
    auto streams = streams_of(model.detect("name=infer requests=2"), 4);
    for (int index = 1; index < 4; ++index) {
        streams[index].probe(streams[index].pad("infer", "src"),
                             GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER,
                             [](GstPadProbeInfo*) { return GST_PAD_PROBE_OK; });
        streams[index].push_numbered(3);
    }
    streams[0].push_numbered(20);
    ASSERT_TRUE(streams[0].finish());
    EXPECT_TRUE(are_numbered(streams[0].frames(), 20));
}

TEST(Sharing, TheModelStaysUntilItsLastStreamStops) {
    const ScriptedModel model;
    auto streams = streams_of(model.detect(), 2);
    streams.pop_front();
    EXPECT_TRUE(has_box_on(streams[0].run({}), Scene().object));
    EXPECT_EQ(model.state().loads, 1);
}

ModelOptions another_shape() {
    ModelOptions options{{192, 160}, DataType::UInt8, 2};
    options.class_id = 1;
    return options;
}

/// Gives the number of frames that it took.
int push_until_message(Pipeline& pipeline, int type, size_t count = 1) {
    int pushed = 0;
    for (; pipeline.messages(type).size() < count && pushed < 5000; ++pushed)
        pipeline.push_numbered(1);
    return pushed;
}

std::string model_of(GstElement* element) {
    gchar* path = nullptr;
    g_object_get(element, "model", &path, nullptr);
    return GlibString(path).get();
}

std::vector<std::string> warnings_of(const Pipeline& pipeline) {
    std::vector<std::string> texts;
    for (const auto& message : pipeline.messages(GST_MESSAGE_WARNING)) {
        GlibError warning;
        gst_message_parse_warning(message.get(), warning.out(), nullptr);
        texts.emplace_back(warning->message);
    }
    return texts;
}

TEST(Swap, AModelOfAnotherShapeTakesOverWithoutLosingAFrame) {
    const ScriptedModel first;
    const ScriptedModel second(another_shape());
    for (const std::string& line :
         {first.detect("name=it"), "npudetect name=it" + first.properties()}) {
        Pipeline pipeline(line);
        pipeline.push_numbered(3);
        g_object_set(pipeline.element("it"), "model", second.path().c_str(), nullptr);
        const int before = 3 + push_until_message(pipeline, GST_MESSAGE_ELEMENT);
        pipeline.push_numbered(5);
        ASSERT_TRUE(pipeline.finish());

        const auto frames = pipeline.frames();
        ASSERT_TRUE(are_numbered(frames, before + 5));
        for (int number = 0; number < before + 5; ++number)
            EXPECT_EQ(frames[number].objects()[0].class_id, number >= before - 1) << number;
        const GstStructure* news =
            gst_message_get_structure(pipeline.messages(GST_MESSAGE_ELEMENT).at(0).get());
        EXPECT_STREQ(gst_structure_get_name(news), "npu-model");
        EXPECT_EQ(gst_structure_get_string(news, "model"), second.path());
        EXPECT_TRUE(first.wait_until_unloaded());
    }
}

TEST(Swap, AHungModelCanBeReplacedOnALiveStream) {
    ScriptedModel hung;
    const ScriptedModel second(another_shape());
    Pipeline pipeline(hung.detect("name=it live=true requests=1"));
    hung.hold();
    pipeline.push_numbered(1);
    ASSERT_TRUE(hung.wait_for_started(1));
    g_object_set(pipeline.element("it"), "model", second.path().c_str(), nullptr);
    EXPECT_EQ(pipeline.push_until_inferred({}).objects().at(0).class_id, 1);

    hung.release_all();
    for (int tries = 0; hung.state().models > 0; ++tries) {
        ASSERT_LT(tries, 1000);
        EXPECT_EQ(pipeline.push_until_inferred({}).objects().at(0).class_id, 1);
    }
}

TEST(Swap, AModelThatFailsToLoadLeavesTheOldOneRunning) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect("name=it"));
    pipeline.push_numbered(2);
    const size_t warnings = pipeline.messages(GST_MESSAGE_WARNING).size();
    g_object_set(pipeline.element("it"), "model", "/nowhere/next.onnx", nullptr);
    const int count = 2 + push_until_message(pipeline, GST_MESSAGE_WARNING, warnings + 1);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(are_numbered(pipeline.frames(), count));
    EXPECT_EQ(model_of(pipeline.element("it")), model.path());

    const std::string warning = warnings_of(pipeline).at(warnings);
    EXPECT_THAT(warning, HasSubstr("/nowhere/next.onnx"));
    EXPECT_THAT(warning, HasSubstr(model.path() + " keeps running."));
}

TEST(Swap, WarnsOfTheClassesOfZonesAndRegionsThatTheNewModelLacks) {
    const ScriptedModel first;
    const ScriptedModel second;
    const ScriptedModel inner;
    const ScratchFile before("car\nbus\n");
    const ScratchFile after("Car\ncoach\n");
    const ScratchFile zones("[lane]\nline=0,9; 320,9\nclasses=car,bus,1");
    Pipeline pipeline(first.detect("name=it labels=" + before.path()) +
                      "! nputrack ! npuzones location=" + zones.path() +
                      " ! npupreprocess region-classes=bus,car !" + inner.infer() +
                      "! npuyolodecode");
    pipeline.push_numbered(2);
    size_t swaps = 0;
    for (const ScriptedModel* model : {&second, &first}) {
        g_object_set(pipeline.element("it"), "labels", after.path().c_str(), "model",
                     model->path().c_str(), nullptr);
        push_until_message(pipeline, GST_MESSAGE_ELEMENT, ++swaps);
        pipeline.push_numbered(2);
    }
    ASSERT_TRUE(pipeline.finish());
    EXPECT_THAT(warnings_of(pipeline),
                testing::ElementsAre(HasSubstr("[lane] of " + zones.path() + " has \"bus\""),
                                     HasSubstr("region-classes has \"bus\"")));
}

TEST(Swap, OnlyTheStreamThatAsksChangesItsModel) {
    const ScriptedModel first;
    const ScriptedModel second(another_shape());
    auto streams = streams_of(first.detect("name=it"), 2);
    g_object_set(streams[0].element("it"), "model", second.path().c_str(), nullptr);
    push_until_message(streams[0], GST_MESSAGE_ELEMENT);
    EXPECT_EQ(streams[1].run({}).objects().at(0).class_id, 0);
    EXPECT_EQ(first.state().loads, 1);
}

} // namespace
} // namespace npu::test
