// npuinfer loads a model and runs it on worker threads. Frames leave in order, with its outputs.
//
//   ... ! npupreprocess ! npuinfer model=yolox_nano.onnx ! npudecode ! ...

#include "base/lane_query.h"
#include "base/loan.h"
#include "base/messages.h"
#include "base/orientation.h"
#include "base/properties.h"
#include "base/scheduled_stream.h"
#include "elements/detect_parts.h"
#include "infer/model_store.h"
#include "meta/meta.h"
#include "model/notes.h"

namespace npu::gst {

namespace {

struct InferSettings : StageSettings {
    std::string stage;
    int batch_timeout_ms = 100;
    bool live = false;
    int interval = 1;
    bool qos = false;
};

class Infer : public Element {
public:
    explicit Infer(GstElement* element)
        : Element(element), sink_pad_(add_pad("sink")), src_pad_(add_pad("src")) {
        gst_pad_set_chain_function(sink_pad_, chain);
        gst_pad_set_event_full_function(sink_pad_, sink_event);
        gst_pad_set_query_function(sink_pad_, sink_query);
        gst_pad_set_event_function(src_pad_, src_event);
        gst_pad_set_query_function(src_pad_, src_query);
        gst_pad_set_activatemode_function(src_pad_, activate_src);
        // One g_object_set() notifies after its last property, so the model's others are set too.
        g_signal_connect(element, "notify::model", G_CALLBACK(note_new_model), nullptr);
    }

    static void init_class(GstElementClass* klass) { klass->change_state = change_state; }

    PropertyValues<InferSettings> settings;

private:
    GstPad* add_pad(const char* name) {
        GstPad* pad =
            gst_pad_new_from_template(gst_element_get_pad_template(element(), name), name);
        GST_PAD_SET_PROXY_CAPS(pad);
        gst_element_add_pad(element(), pad);
        return pad;
    }

    /// Null while stopped.
    static std::shared_ptr<ScheduledStream> stream_of(void* object) {
        return std::atomic_load(&of<Infer>(object).stream_);
    }

    void start() {
        has_new_model_ = false;
        const auto chosen = settings.snapshot();
        const auto lent = borrow<Dispatcher>(element());
        const auto model = lent ? lent : share_model(*chosen);
        // Whoever lends a model has told about it.
        is_untold_ = false;
        if (!lent)
            report(model->stage());
        const Scheduler::Options options{chosen->stage, chosen->live, chosen->interval,
                                         std::chrono::milliseconds(chosen->batch_timeout_ms)};
        loader_.emplace();
        std::atomic_store(&stream_, std::make_shared<ScheduledStream>(*this, sink_pad_, src_pad_,
                                                                      model, options, chosen->qos));
    }

    static void note_new_model(GObject* object, GParamSpec*, gpointer) {
        of<Infer>(object).has_new_model_ = true;
    }

    /// Frames go on through the old model while the new one loads.
    void follow_model(ScheduledStream& stream) {
        if (has_new_model_.exchange(false))
            loader_->request(*settings.snapshot(), stream.lane()->stage().description);
        auto loaded = loader_->take();
        if (!loaded)
            return;

        const std::string& wanted = loaded->settings.model;
        if (loaded->model) {
            report(loaded->model->stage());
            stream.use(std::move(loaded->model));
            GstStructure* news =
                gst_structure_new("npu-model", "model", G_TYPE_STRING, wanted.c_str(), nullptr);
            gst_element_post_message(element(),
                                     gst_message_new_element(GST_OBJECT(element()), news));
            return;
        }
        const std::string running = stream.lane()->stage().description->path;
        settings.change([&](InferSettings& values) {
            if (values.model == wanted && !has_new_model_)
                values.model = running;
        });
        post_warning(element(), concat(loaded->failure, " ", running, " keeps running."));
    }

    void report(const Stage& stage) {
        const Description& model = *stage.description;
        GST_INFO_OBJECT(element(), "%s runs on %s", model.path.c_str(), stage.runtime.c_str());
        for (const std::string& warning : model.warnings)
            post_warning(element(), warning);
        is_untold_ = true;
    }

    /// Only a frame shows which pixel settings npupreprocess has.
    void tell_notes(const ScheduledStream& stream, GstBuffer* frame) {
        const auto* job = is_untold_ ? Attachment<Job>::find(frame) : nullptr;
        if (!job)
            return;
        is_untold_ = false;
        const Notes notes(*stream.lane()->stage().description, job->payload->settings().overrides);
        for (const std::string& warning : notes.warnings)
            post_warning(element(), warning);
        for (const std::string& text : notes.information())
            post_info(element(), text);
    }

    static GstStateChangeReturn change_state(GstElement* element, GstStateChange transition) {
        auto& self = of<Infer>(element);
        if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
            self.recover();
            if (!self.attempt([&] { self.start(); }))
                return GST_STATE_CHANGE_FAILURE;
        }
        const auto result = static_cast<GstElementClass*>(g_type_class_peek(GST_TYPE_ELEMENT))
                                ->change_state(element, transition);
        if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
            gst_pad_push_event(self.sink_pad_, gst_event_new_reconfigure());
        if (GST_STATE_TRANSITION_NEXT(transition) <= GST_STATE_READY) {
            std::atomic_store(&self.stream_, {});
            self.loader_.reset();
            self.orientation_.forget();
        }
        return result;
    }

    static gboolean activate_src(GstPad*, GstObject* parent, GstPadMode mode, gboolean active) {
        const auto stream = stream_of(parent);
        if (mode != GST_PAD_MODE_PUSH || !stream)
            return !active;
        return active ? stream->start_task() : stream->stop_task();
    }

    static GstFlowReturn chain(GstPad*, GstObject* parent, GstBuffer* buffer) {
        MiniRef<GstBuffer> frame(buffer);
        const auto stream = stream_of(parent);
        auto& self = of<Infer>(parent);
        if (!stream)
            return GST_FLOW_FLUSHING;
        const auto prepare = [&] {
            self.follow_model(*stream);
            self.tell_notes(*stream, frame.get());
        };
        if (!self.attempt(prepare))
            return GST_FLOW_ERROR;
        return stream->chain(std::move(frame), self.orientation_.upright());
    }

    static GstFlowReturn sink_event(GstPad*, GstObject* parent, GstEvent* event) {
        MiniRef<GstEvent> owned(event);
        const auto stream = stream_of(parent);
        return stream ? stream->send_event(std::move(owned)) : GST_FLOW_FLUSHING;
    }

    static gboolean sink_query(GstPad* pad, GstObject* parent, GstQuery* query) {
        const auto stream = stream_of(parent);
        if (is_lane_query(query)) {
            answer_lane_query(query, stream ? stream->lane() : nullptr);
            return TRUE;
        }
        if (GST_QUERY_IS_SERIALIZED(query))
            return stream && stream->send_serialized_query(query);
        return gst_pad_query_default(pad, parent, query);
    }

    static gboolean src_event(GstPad* pad, GstObject* parent, GstEvent* event) {
        if (const auto stream = stream_of(parent))
            stream->observe_upstream_event(event);
        return gst_pad_event_default(pad, parent, event);
    }

    static gboolean src_query(GstPad* pad, GstObject* parent, GstQuery* query) {
        if (!gst_pad_query_default(pad, parent, query))
            return FALSE;
        if (const auto stream = stream_of(parent);
            stream && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
            stream->add_latency(query);
        return TRUE;
    }

    GstPad* sink_pad_;
    GstPad* src_pad_;
    OrientationWatch orientation_{sink_pad_};
    std::shared_ptr<ScheduledStream> stream_;
    std::atomic<bool> has_new_model_{false};
    bool is_untold_ = false;
    std::optional<BackgroundLoader> loader_;
};

std::vector<Property> infer_properties() {
    using S = InferSettings;
    const Properties<Infer> add(kAtStart);
    std::vector<Property> all{
        Properties<Infer>(kAtOnce).string("model", &S::model, "The model file"),
        add.string(kBackend, &S::backend),
        add.string(kLabels, &S::labels),
        add.integer(kThreads, &S::threads),
        add.integer(kRequests, &S::requests),
        add.integer("batch-timeout", &S::batch_timeout_ms, 0, 60'000,
                    "Milliseconds that a frame waits for a model's batch to fill"),
        add.flag("live", &S::live,
                 "Whether frames pass without waiting, and results come with a later one"),
        add.integer("interval", &S::interval, 1, 1'000'000, "Runs the model on every Nth frame"),
        add.flag("qos", &S::qos, "Whether frames that are late for the sink skip the model"),
        add.string("stage", &S::stage,
                   "The name on this model's results (unset: the model's file name)"),
    };
    for (Property& property : add.keys(description_keys(), &S::typed))
        all.push_back(std::move(property));
    return all;
}

} // namespace

const ElementType& infer_type() {
    static const ElementType type{"npuinfer",
                                  "GstNpuInfer",
                                  "NPU inference",
                                  "Filter/Analyzer/Video",
                                  "Runs a model on an accelerator or the CPU",
                                  supported_video_caps,
                                  GST_TYPE_ELEMENT,
                                  Infer::init_class,
                                  create<Infer>,
                                  infer_properties()};
    return type;
}

const Listed kListedInfer(infer_type);

} // namespace npu::gst
