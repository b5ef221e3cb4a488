// Each element alone, through GstHarness.

#include <gmock/gmock.h>
#include <gst/check/gstharness.h>

#include "base/handle.h"
#include "npu/pipeline.h"
#include "rig/ignored_leaks.h"
#include "rig/scene.h"
#include "rig/scripted_model.h"

namespace npu::test {

namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

class Harness {
public:
    explicit Harness(const std::string& line) : harness_(gst_harness_new_parse(line.c_str())) {
        gst_element_set_bus(harness_->element, bus_.get());
        gst_harness_set_src_caps(harness_.get(), Scene().caps().release());
    }

    Harness(const Harness&) = delete;
    Harness& operator=(const Harness&) = delete;
    // A waiting message holds its element, which holds the bus.
    ~Harness() { gst_bus_set_flushing(bus_.get(), TRUE); }

    GstHarness* get() const { return harness_.get(); }

    GstFlowReturn push(MiniRef<GstBuffer> frame = Scene().paint()) const {
        frame->pts = gst_harness_buffers_received(get()) * 40 * GST_MSECOND;
        return gst_harness_push(get(), frame.release());
    }

    MiniRef<GstBuffer> pull() const { return MiniRef<GstBuffer>(gst_harness_pull(get())); }

    MiniRef<GstBuffer> pass(MiniRef<GstBuffer> frame) const {
        EXPECT_EQ(push(std::move(frame)), GST_FLOW_OK);
        return pull();
    }

    MiniRef<GstMessage> next_error() const {
        return MiniRef<GstMessage>(gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR));
    }

private:
    Ref<GstBus> bus_{gst_bus_new()};
    Handle<GstHarness, gst_harness_teardown> harness_;
};

MiniRef<GstBuffer> with_outputs(const ScriptedModel& model) {
    return Harness("npupreprocess !" + model.infer()).pass(Scene().paint());
}

TEST(Harness, ADecoderTurnsOutputsIntoObjects) {
    const ScriptedModel model;
    for (const char* decoder : {"npudecode", "npuyolodecode"}) {
        const auto frame = Harness(decoder).pass(with_outputs(model));
        EXPECT_TRUE(lies_on(results_of(frame.get())->objects.at(0).box, Scene().object, 2.5F));
    }
}

TEST(Harness, ADecodersPropertyAppliesToTheNextFrame) {
    const ScriptedModel model;
    const Harness decoder("npudecode");
    for (const auto& [threshold, count] : {std::pair{0.8, 0U}, {0.7, 1U}}) {
        gst_harness_set(decoder.get(), "npudecode", "score-threshold", threshold, nullptr);
        EXPECT_EQ(results_of(decoder.pass(with_outputs(model)).get())->objects.size(), count);
    }
}

TEST(Harness, ElementsThatReadResultsKeepThem) {
    const ScriptedModel model;
    for (const char* element :
         {"nputrack", "npuoverlay", "npupublish location=/dev/null", "npuexport"}) {
        const auto frame = Harness(element).pass(Harness("npudecode").pass(with_outputs(model)));
        EXPECT_EQ(results_of(frame.get())->stages.size(), 1U) << element;
    }
}

TEST(Harness, AnErrorIsPostedOnceAndThenReturned) {
    const ScriptedModel model;
    for (const std::string& element :
         {std::string("npupreprocess"), model.infer(), std::string("npudecode"),
          std::string("nputrack"), std::string("npuoverlay")}) {
        SCOPED_TRACE(element);
        const Harness alone(element);
        EXPECT_EQ(alone.push(), GST_FLOW_ERROR);
        const auto error = alone.next_error();
        ASSERT_TRUE(error);
        char* debug = nullptr;
        gst_message_parse_error(error.get(), nullptr, &debug);
        EXPECT_THAT(GlibString(debug).get(), AllOf(HasSubstr("gst-npu "), HasSubstr("NV12")));

        EXPECT_EQ(alone.push(), GST_FLOW_ERROR);
        EXPECT_FALSE(alone.next_error());
        gst_harness_push_event(alone.get(), gst_event_new_eos());
        while (const MiniRef<GstEvent> event{gst_harness_try_pull_event(alone.get())})
            EXPECT_NE(event->type, GST_EVENT_EOS) << "A stream that failed has not ended.";
    }
}

TEST(Harness, TheModelsTimeAddsToTheLatencyOfALiveSource) {
    const ScriptedModel model;
    const Harness infer("npupreprocess !" + model.infer());
    gst_harness_set_upstream_latency(infer.get(), GST_SECOND);
    infer.pass(Scene().paint());
    EXPECT_GT(gst_harness_query_latency(infer.get()), GST_SECOND);
}

TEST(Harness, EachElementAndTheLibraryLogUnderTheirNames) {
    Monitor<std::set<std::string>> categories;
    const GstLogFunction record = [](GstDebugCategory* category, GstDebugLevel, const char*,
                                     const char*, int, GObject*, GstDebugMessage*, gpointer all) {
        static_cast<Monitor<std::set<std::string>>*>(all)->change(
            [&](auto& names) { names.insert(gst_debug_category_get_name(category)); });
    };
    const ScriptedModel model;
    ignoring_leaks([&] {
        gst_debug_remove_log_function(gst_debug_log_default);
        gst_debug_add_log_function(record, &categories, nullptr);
    });
    gst_debug_set_threshold_for_name("npu*", GST_LEVEL_LOG);
    Harness("npudetect" + model.properties() + "! nputrack ! npuoverlay").pass(Scene().paint());
    gst_debug_unset_threshold_for_name("npu*");
    gst_debug_remove_log_function(record);
    gst_debug_add_log_function(gst_debug_log_default, nullptr, nullptr);

    for (const char* name :
         {"npu", "npupreprocess", "npuinfer", "npudecode", "nputrack", "npuoverlay"})
        EXPECT_THAT(categories.get(), Contains(name));
}

} // namespace

} // namespace npu::test
