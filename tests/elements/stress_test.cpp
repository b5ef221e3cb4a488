// Does random things to running pipelines. GST_NPU_STRESS_SEEDS sets how many seeds are tried.

#include <future>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "base/text.h"
#include "meta/meta.h"
#include "npu/error.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

constexpr int kRounds = 6;
constexpr const char* kInjected = "A fault was injected.";

/// Says which caps a videotestsrc gives. A capsfilter would now and then stop the stream, when a
/// change meets a negotiation or a stop.
class SourceCaps {
public:
    explicit SourceCaps(Pipeline& pipeline) : pad_(pipeline.pad("in", "src")) {
        pipeline.probe(pad_, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, [this](GstPadProbeInfo* info) {
            if (GST_QUERY_TYPE(info->data) != GST_QUERY_CAPS)
                return GST_PAD_PROBE_OK;
            gst_query_set_caps_result(GST_QUERY(info->data), scene_.get().caps().get());
            return GST_PAD_PROBE_HANDLED;
        });
    }

    void change(const char* format, const Size& size) {
        scene_.change([&](Scene& scene) { scene = {format, size}; });
        gst_pad_mark_reconfigure(pad_);
    }

private:
    GstPad* pad_;
    Monitor<Scene> scene_;
};

/// Numbers and paints the frames that enter, and checks that they leave in order, each with its own
/// results. Only a flush or a stop may lose some: all that were inside.
class Ledger {
public:
    struct State {
        guint64 entered = 0;
        guint64 expected = 0;
        int passed = 0;
        int endings = 0;
    };

    Ledger(Pipeline& pipeline, bool model_sees_all) : model_sees_all_(model_sees_all) {
        const int types = GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH;
        GstPad* source = pipeline.pad("in", "src");
        pipeline.probe(source, types, [this, source](GstPadProbeInfo* info) {
            state_.change([&](State& state) { enter(state, info); });
            if (GST_IS_BUFFER(info->data))
                paint(source, GST_BUFFER(info->data));
            return GST_PAD_PROBE_OK;
        });
        pipeline.probe(pipeline.pad("decode", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                       [this](GstPadProbeInfo* info) {
                           check_results(GST_BUFFER(info->data));
                           return GST_PAD_PROBE_OK;
                       });
        pipeline.probe(pipeline.pad("out", "sink"), types, [this](GstPadProbeInfo* info) {
            state_.change([&](State& state) { leave(state, info); });
            return GST_PAD_PROBE_OK;
        });
    }

    State state() const { return state_.get(); }

private:
    static Rect object_in(const GstBuffer* frame) {
        const int place = frame->offset % 9;
        return {1 + place % 3 * 12, 1 + place / 3 * 12, 14, 14};
    }

    static void paint(GstPad* source, GstBuffer* frame) {
        GstVideoInfo info;
        gst_video_info_from_caps(&info, MiniRef<GstCaps>(gst_pad_get_current_caps(source)).get());
        const Scene scene{info.finfo->name, {info.width, info.height}, object_in(frame)};
        gst_buffer_replace_all_memory(frame, gst_buffer_get_all_memory(scene.paint().get()));
    }

    static void enter(State& state, GstPadProbeInfo* info) {
        if (GST_IS_BUFFER(info->data)) {
            info->data = gst_buffer_make_writable(GST_BUFFER(info->data));
            GST_BUFFER(info->data)->offset = state.entered++;
        } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_FLUSH_STOP ||
                   GST_EVENT_TYPE(info->data) == GST_EVENT_STREAM_START) {
            state.expected = state.entered;
        }
    }

    void check_results(GstBuffer* frame) const {
        const Results& results = *gst::Attachment<Results>::find(frame)->payload;
        if (!results.inferred() || results.stages[0].late_from)
            return;
        EXPECT_FALSE(model_sees_all_ && results.objects.empty());
        const Box painted = to_box(object_in(frame));
        for (const Object& object : results.objects) {
            // A region may show only a part of it.
            const Box& box = object.box;
            EXPECT_LT(std::max({painted.x1 - box.x1, painted.y1 - box.y1, box.x2 - painted.x2,
                                box.y2 - painted.y2}),
                      4)
                << "frame " << frame->offset << " has another's results";
        }
    }

    static void leave(State& state, GstPadProbeInfo* info) {
        if (GST_IS_BUFFER(info->data)) {
            EXPECT_EQ(GST_BUFFER(info->data)->offset, state.expected);
            state.expected = GST_BUFFER(info->data)->offset + 1;
            ++state.passed;
        } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_EOS) {
            EXPECT_EQ(state.expected, state.entered) << "the last frames are lost";
            ++state.endings;
        }
    }

    bool model_sees_all_;
    Monitor<State> state_;
};

using Models = std::array<ScriptedModel, 2>;

class Tormentor {
public:
    Tormentor(unsigned seed, Models& models)
        : random_(seed), models_(models), line_(random_line()), pipeline_(line_), caps_(pipeline_),
          ledger_(pipeline_, line_.find("rectangles") == std::string::npos) {
        pipeline_.forget_frames();
        caps_.change("I420", {64, 48});
        // GstBin can lose a change of state that meets the end of a preroll.
        set("out", "async", "false");
    }

    ~Tormentor() { pipeline_.set_state(GST_STATE_NULL); }

    void run() {
        SCOPED_TRACE(line_);
        for (int round = 0; round < kRounds && !testing::Test::HasFailure(); ++round) {
            recover();
            if (below(3) == 0)
                play_to_an_end();
            for (int step = below(12); step >= 0; --step) {
                act();
                std::this_thread::sleep_for(std::chrono::microseconds(below(3) * below(1500)));
            }
        }
        recover();
        change_state(GST_STATE_NULL);
        has_new_errors();
    }

private:
    int below(int limit) { return random_() % limit; }
    template <typename T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::string random_line() {
        const char* regions = one_of({"", "", "tile-size=48x48", "rectangles=0,0,30,30;9,9,30,30"});
        const char* pace = one_of({"", "", "live=true", "interval=3", "live=true interval=2"});
        const std::string inner = concat("npupreprocess regions=objects refresh=100 !",
                                         models_[1].infer(one_of({"", "live=true"})),
                                         "name=inner batch-timeout=2 ! npuyolodecode ! ");
        infers_ = {"infer"};
        if (below(2))
            infers_.push_back("inner");
        return concat("videotestsrc name=in pattern=black ! npupreprocess ", regions, " ! ",
                      one_of({"", "queue max-size-buffers=3 !"}), models_[0].infer(pace),
                      "name=infer batch-timeout=2 ! ", one_of({"", "queue max-size-buffers=6 !"}),
                      "npuyolodecode name=decode ! nputrack ! ", infers_.size() > 1 ? inner : "",
                      "npuzones location=", zones_.path(),
                      " ! npupublish location=/dev/null ! npuoverlay name=overlay");
    }

    template <typename Value>
    void set(const char* element, const char* property, const Value& value) {
        gst_util_set_object_arg(G_OBJECT(pipeline_.element(element)), property,
                                concat(value).c_str());
    }

    void act() {
        ScriptedModel& model = models_[below(2)];
        const char* infer = infers_[below(infers_.size())];
        switch (below(14)) {
        case 0:
        case 1:
        case 2:
            change_state(
                one_of({GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING}));
            break;
        case 3:
        case 4:
        case 5:
            interrupt_stream();
            break;
        case 6:
            caps_.change(one_of({"NV12", "YUY2", "BGRx", "GRAY8"}),
                         {42 + below(60), 42 + below(40)});
            break;
        case 7:
            set(infer, "model", model.path());
            break;
        case 8:
            set(infer, "model", "/nowhere/model");
            break;
        case 9:
        case 10:
            change_a_property();
            break;
        case 11:
            set("overlay", "pixelate", one_of({"", "0"}));
            break;
        case 12:
            model.hold();
            break;
        default:
            if (below(3) == 0)
                model.fail_from(0, std::make_exception_ptr(Error(Error::Kind::Runtime, kInjected)));
        }
    }

    void change_state(GstState state) {
        if (state <= GST_STATE_READY) {
            // Stopping gives a hung run seconds, so most are let go. None may block it for good.
            if (below(50) > 0)
                release_models();
        }
        pipeline_.set_state(state);
    }

    /// Without a length, the stream does not end.
    void seek(GstSeekFlags flags, std::optional<GstClockTime> length = {}, double rate = 1) {
        const GstClockTime start = below(100) * GST_SECOND;
        gst_element_send_event(pipeline_.element("in"),
                               gst_event_new_seek(rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                                                  start, GST_SEEK_TYPE_SET,
                                                  length ? start + *length : GST_CLOCK_TIME_NONE));
        may_be_halted_ |= length.has_value();
    }

    void interrupt_stream() {
        switch (below(6)) {
        case 0:
            // It lasts until the next seek or stop.
            gst_pad_push_event(pipeline_.pad("in", "src"), gst_event_new_flush_start());
            may_be_halted_ = true;
            break;
        case 1:
            seek(GST_SEEK_FLAG_FLUSH, below(8) * 33 * GST_MSECOND, one_of({1, -1}));
            break;
        case 2:
            // Without a flush, a seek waits for the frame that the source is pushing.
            release_models();
            pipeline_.set_state(GST_STATE_PLAYING);
            seek(GST_SEEK_FLAG_NONE);
            break;
        default:
            seek(GST_SEEK_FLAG_FLUSH);
        }
    }

    /// Any number or flag of our elements, also those that wait for the next start.
    void change_a_property() {
        std::vector<std::pair<GObject*, GParamSpec*>> properties;
        for (GList* child = GST_BIN_CHILDREN(pipeline_.bin()); child; child = child->next) {
            guint count = 0;
            const Handle<GParamSpec*, g_free> specs(
                g_object_class_list_properties(G_OBJECT_GET_CLASS(child->data), &count));
            for (guint index = 0; index < count; ++index) {
                if (g_str_has_prefix(g_type_name(specs.get()[index]->owner_type), "GstNpu"))
                    properties.emplace_back(G_OBJECT(child->data), specs.get()[index]);
            }
        }
        const auto [element, spec] = properties[below(properties.size())];
        if (G_IS_PARAM_SPEC_BOOLEAN(spec))
            g_object_set(element, spec->name, below(2), nullptr);
        else if (G_IS_PARAM_SPEC_INT(spec))
            g_object_set(element, spec->name, G_PARAM_SPEC_INT(spec)->minimum + below(8), nullptr);
        else if (G_IS_PARAM_SPEC_FLOAT(spec)) // Below the models' score.
            g_object_set(element, spec->name, below(8) / 10.0, nullptr);
    }

    void release_models() {
        for (ScriptedModel& model : models_)
            model.release_all();
    }

    /// Keeps the models working meanwhile. False after an error.
    template <typename Condition>
    bool play_until(Condition holds) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(40);
        while (!holds(ledger_.state()) && std::chrono::steady_clock::now() < deadline) {
            release_models();
            for (ScriptedModel& model : models_)
                model.fail_from(INT_MAX, nullptr);
            if (has_new_errors())
                return false;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        EXPECT_TRUE(holds(ledger_.state())) << "the stream is stuck";
        return true;
    }

    /// Whatever came before, frames flow again: at once, or after a restart if there was an error.
    void recover() {
        for (const char* infer : infers_)
            set(infer, "model", models_[below(2)].path());
        const int passed = ledger_.state().passed;
        while (!testing::Test::HasFailure()) {
            pipeline_.set_state(GST_STATE_PLAYING);
            if (may_be_halted_)
                seek(GST_SEEK_FLAG_FLUSH);
            if (play_until([&](const auto& now) { return now.passed >= passed + 20; }))
                break;
            pipeline_.set_state(GST_STATE_NULL);
        }
        may_be_halted_ = false;
    }

    void play_to_an_end() {
        const int endings = ledger_.state().endings;
        seek(GST_SEEK_FLAG_FLUSH, below(400) * GST_MSECOND);
        if (!play_until([&](const auto& now) { return now.endings > endings; }))
            change_state(GST_STATE_NULL);
    }

    bool has_new_errors() {
        const auto errors = pipeline_.messages(GST_MESSAGE_ERROR);
        for (size_t index = errors_seen_; index < errors.size(); ++index) {
            GlibError error;
            gchar* debug = nullptr;
            gst_message_parse_error(errors[index].get(), error.out(), &debug);
            SCOPED_TRACE(GlibString(debug).get());
            // A source adds its own when it is told of ours.
            if (index > 0 && error->domain == GST_STREAM_ERROR)
                continue;
            EXPECT_THAT(error->message,
                        testing::AnyOf(testing::StrEq(kInjected), testing::HasSubstr("/nowhere")));
        }
        return std::exchange(errors_seen_, errors.size()) != errors.size();
    }

    std::mt19937 random_;
    Models& models_;
    ScratchFile zones_{"[corner]\narea=0,0; 20,0; 20,30; 0,30\n[bar]\nline=0,20; 40,20"};
    std::vector<const char*> infers_;
    std::string line_;
    Pipeline pipeline_;
    SourceCaps caps_;
    Ledger ledger_;
    bool may_be_halted_ = false; ///< By an end of the stream or a flush, which only a seek undoes.
    size_t errors_seen_ = 0;
};

TEST(Stress, TwoPipelinesOnSharedModelsSurviveRandomEvents) {
    const char* count = g_getenv("GST_NPU_STRESS_SEEDS");
    const unsigned first = GTEST_FLAG_GET(random_seed);
    for (unsigned seed = first; seed < first + (count ? std::stoi(count) : 8); ++seed) {
        Models models{ScriptedModel({{32, 32}, DataType::UInt8}),
                      ScriptedModel({{48, 32}, DataType::Float32, 3})};
        const auto torment = [&](unsigned own_seed) { Tormentor(own_seed, models).run(); };
        auto other = std::async(std::launch::async, torment, 2 * seed + 1);
        torment(2 * seed);
        other.get();
        ASSERT_FALSE(HasFailure()) << "begin there with --gtest_random_seed=" << seed;
    }
}

} // namespace
} // namespace npu::test
