#include "native/pipeline.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "app/bus_error.h"
#include "app/callback_thread.h"
#include "base/handles.h"
#include "embed/process_claim.h"
#include "native/arrays.h"
#include "native/images.h"

namespace npu::python {

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

/// How long a wait lasts before Python's signal handlers get their turn.
constexpr Milliseconds kSlice{50};

/// The first exception that Python code has raised for a pipeline.
class FirstRaised {
public:
    void take_from_this_thread() {
        Raised raised = take_raised();
        const std::lock_guard lock(mutex_);
        if (!raised_.exception)
            raised_ = std::move(raised);
    }

    /// Only once, as its traceback will lead back here, where the collector cannot follow.
    Raised take_for(const Error& error) {
        const std::lock_guard lock(mutex_);
        return raised_.is_told_by(error) ? std::exchange(raised_, {}) : Raised();
    }

private:
    std::mutex mutex_;
    Raised raised_;
};

struct Playback {
    explicit Playback(const std::string& line) : pipeline(line) {
        // An element posts its error on the thread on which its decoder raised.
        const auto note =
            +[](GstBus*, GstMessage*, FirstRaised* first) { first->take_from_this_thread(); };
        const gst::Ref<GstBus> bus(gst_element_get_bus(pipeline.element()));
        gst_bus_enable_sync_message_emission(bus.get());
        g_signal_connect(bus.get(), "sync-message::error", G_CALLBACK(note), &raised);
    }

    void call_back(const std::function<void()>& body) {
        try {
            with_gil(body);
        } catch (const Error&) {
            raised.take_from_this_thread();
            throw;
        }
    }

    FirstRaised raised; ///< Outlives the pipeline's threads.
    Pipeline pipeline;
};

/// Cuts a timeout in seconds, which may be infinite, into slices.
class Deadline {
public:
    explicit Deadline(double seconds) : timeout_(seconds) {}

    bool has_passed() const { return left() <= Milliseconds(0); }
    Milliseconds slice() const {
        return std::chrono::ceil<Milliseconds>(std::clamp<Seconds>(left(), Seconds(0), kSlice));
    }

private:
    using Seconds = std::chrono::duration<double>;

    Seconds left() const { return timeout_ - (Clock::now() - start_); }

    const Seconds timeout_;
    const Clock::time_point start_ = Clock::now();
};

class PythonPipeline {
public:
    explicit PythonPipeline(const std::string& line) {
        without_gil([&] { playback_ = std::make_shared<Playback>(line); });
    }
    PythonPipeline(const PythonPipeline&) = delete;
    ~PythonPipeline() { destroy_apart(std::move(playback_)); }

    void on_frame(py::object callback, const std::string& element) {
        const auto deliver = [playback = playback_.get(),
                              kept = keep(std::move(callback))](const Frame& frame) {
            playback->call_back([&] { py::handle(kept.get())(Frame(frame)); });
        };
        without_gil([&] { playback_->pipeline.on_frame(deliver, element); });
    }

    void on_note(py::object callback) {
        const auto deliver = [playback = playback_.get(),
                              kept = keep(std::move(callback))](GstMessage* message) {
            const bool is_warning = message->type == GST_MESSAGE_WARNING;
            if (!is_warning && message->type != GST_MESSAGE_INFO)
                return;
            const Error note = app::error_of(message);
            playback->call_back(
                [&] { py::handle(kept.get())(is_warning, text_to_python(note.what())); });
        };
        without_gil([&] { playback_->pipeline.on_message(deliver); });
    }

    void start() {
        with_cause([&] { interruptibly([playback = playback_] { playback->pipeline.start(); }); });
        has_started_ = true;
    }

    bool push(const HeldImage& held, const py::object& pts_ns, const std::string& element) {
        std::optional<std::chrono::nanoseconds> pts;
        if (!pts_ns.is_none())
            pts.emplace(pts_ns.cast<int64_t>());
        const auto is_taken = std::make_shared<bool>();
        with_cause([&] {
            interruptibly([=, playback = playback_] {
                *is_taken = playback->pipeline.push(held.image, pts, element);
            });
        });
        return *is_taken;
    }

    py::object pull(double timeout, const std::string& element) {
        if (!has_started_)
            start();
        std::optional<Frame> frame;
        repeat(timeout, [&](Milliseconds slice) {
            const auto before = Clock::now();
            frame = playback_->pipeline.pull(slice, element);
            // Only the end of the stream gives nothing before the time is up.
            return frame || Clock::now() - before < slice;
        });
        return frame ? py::cast(std::move(*frame)) : py::none();
    }

    bool wait(double timeout) {
        // In a callback, only the library can tell whether the end could ever come.
        if (std::isinf(timeout) && app::served()) {
            with_cause([&] { without_gil([&] { playback_->pipeline.wait(); }); });
            return true;
        }
        return repeat(timeout, [&](Milliseconds slice) { return playback_->pipeline.wait(slice); });
    }

    void set(const std::string& element, const std::string& property, const std::string& text) {
        without_gil([&] { playback_->pipeline.set(element, property, text); });
    }

    void end() {
        without_gil([&] { playback_->pipeline.end(); });
    }

    void stop() {
        interruptibly([playback = playback_] { playback->pipeline.stop(); });
    }

    /// Stops it, and throws its failure unless a caller has had that.
    void close() {
        stop();
        if (is_forked())
            return;
        with_cause([&] {
            try {
                without_gil([&] { playback_->pipeline.wait(Milliseconds(0)); });
            } catch (const Error& error) {
                if (error.what() != last_error_)
                    throw;
            }
        });
    }

private:
    /// Gives an Error's place to the Python exception that caused it.
    void with_cause(const std::function<void()>& body) {
        try {
            body();
        } catch (const Error& error) {
            last_error_ = error.what();
            playback_->raised.take_for(error).rethrow_for(error);
            throw;
        }
    }

    bool repeat(double timeout, const std::function<bool(Milliseconds)>& attempt) {
        const Deadline deadline(timeout);
        bool is_done = false;
        with_cause([&] {
            do {
                check_signals();
                without_gil([&] { is_done = attempt(deadline.slice()); });
            } while (!is_done && !deadline.has_passed());
        });
        return is_done;
    }

    std::shared_ptr<Playback> playback_;
    // The GIL guards these.
    bool has_started_ = false;
    std::string last_error_;
};

} // namespace

void bind_pipeline(py::module_& module) {
    py::class_<PythonPipeline>(module, "Pipeline")
        .def(py::init<const std::string&>())
        .def("on_frame", &PythonPipeline::on_frame)
        .def("on_note", &PythonPipeline::on_note)
        .def("start", &PythonPipeline::start)
        .def("push", &PythonPipeline::push)
        .def("pull", &PythonPipeline::pull)
        .def("wait", &PythonPipeline::wait)
        .def("set", &PythonPipeline::set)
        .def("end", &PythonPipeline::end)
        .def("stop", &PythonPipeline::stop)
        .def("close", &PythonPipeline::close);
}

} // namespace npu::python
