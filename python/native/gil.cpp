#include "native/gil.h"

#include <atomic>
#include <cstring>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <sys/syscall.h>
#include <unistd.h>

#include "app/player.h"
#include "embed/process_claim.h"

namespace npu::python {

namespace {

using namespace std::chrono_literals;

constexpr auto kSignalInterval = 50ms;
constexpr auto kPatience = app::Player::kPatience + 2s;

std::atomic<int> library_calls{0};
std::atomic<int> python_calls{0};
std::atomic<bool> is_exiting{false};
thread_local bool is_exiting_thread = false;
thread_local int own_python_calls = 0;
thread_local Raised last_raised;

template <typename Number>
class Counted {
public:
    explicit Counted(Number& count) : count_(count) { ++count_; }
    Counted(const Counted&) = delete;
    ~Counted() { --count_; }

private:
    Number& count_;
};

/// The references that were dropped, until a thread has the GIL.
class Dropped {
public:
    /// Never destroyed, as threads outlive the statics.
    static Dropped& of_process() {
        static auto* const dropped = new Dropped();
        return *dropped;
    }

    void add(PyObject* object) {
        const std::lock_guard lock(mutex_);
        objects_.push_back(object);
    }

    void release() {
        std::unique_lock lock(mutex_);
        const auto objects = std::exchange(objects_, {});
        lock.unlock();
        for (PyObject* object : objects)
            Py_DECREF(object);
    }

private:
    std::mutex mutex_;
    std::vector<PyObject*> objects_;
};

class ReleasedGil {
public:
    ReleasedGil() : state_(PyEval_SaveThread()) {}
    ReleasedGil(const ReleasedGil&) = delete;

    ~ReleasedGil() {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            // Python exits, and ends this daemon thread by unwinding it. The destructors further
            // up would run without the GIL.
            for (;;)
                pause();
        }
    }

private:
    PyThreadState* state_;
};

void await_zero(const std::atomic<int>& count) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (count > 0 && !is_forked() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
}

/// The body is destroyed before the future is ready.
std::future<void> run_apart(std::function<void()> body) {
    std::packaged_task<void()> task([body = std::move(body)]() mutable {
        const Counted call(library_calls);
        std::exchange(body, nullptr)();
    });
    auto done = task.get_future();
    std::thread(std::move(task)).detach();
    return done;
}

bool is_ready(const std::future<void>& done, std::chrono::milliseconds timeout) {
    const ReleasedGil released;
    return done.wait_for(timeout) == std::future_status::ready;
}

std::string text_of(const py::handle& exception) {
    const auto lines = py::module_::import("traceback").attr("format_exception_only")(exception);
    const auto text = py::str("").attr("join")(lines).attr("strip")();
    return text.attr("encode")("utf-8", "replace").cast<std::string>();
}

} // namespace

Kept keep(py::object object) {
    return {object.release().ptr(), [](PyObject* last) { Dropped::of_process().add(last); }};
}

void without_gil(const std::function<void()>& body) {
    Dropped::of_process().release();
    const ReleasedGil released;
    const Counted call(library_calls);
    body();
}

void check_signals() {
    if (PyErr_CheckSignals() != 0)
        throw py::error_already_set();
}

void interruptibly(std::function<void()> body) {
    if (syscall(SYS_gettid) != getpid() || is_forked())
        return without_gil(body);
    auto done = run_apart(std::move(body));
    while (!is_ready(done, kSignalInterval))
        check_signals();
    Dropped::of_process().release();
    done.get();
}

void destroy_apart(std::shared_ptr<void> owned) {
    const auto done = run_apart([owned = std::move(owned)] {});
    // The destructor may be waiting for this very callback.
    if (own_python_calls == 0 && is_ready(done, kPatience))
        Dropped::of_process().release();
}

void with_gil(const std::function<void()>& body) {
    const Counted call(python_calls);
    if (is_exiting && !is_exiting_thread)
        throw Error(Error::Kind::Runtime, "Python is exiting.");
    const Counted own_call(own_python_calls);
    const py::gil_scoped_acquire gil;
    try {
        body();
    } catch (const py::error_already_set& error) {
        if (error.trace())
            PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
        last_raised = {keep(error.value()), text_of(error.value())};
        throw Error(Error::Kind::Runtime, last_raised.text);
    }
}

bool Raised::is_told_by(const Error& error) const {
    return exception && std::strstr(error.what(), text.c_str());
}

void Raised::rethrow_for(const Error& error) const {
    if (!is_told_by(error))
        return;
    PyErr_SetObject(PyExceptionInstance_Class(exception.get()), exception.get());
    throw py::error_already_set();
}

Raised take_raised() {
    return std::exchange(last_raised, {});
}

void prepare_for_exit() {
    is_exiting = is_exiting_thread = true;
    without_gil([] { await_zero(python_calls); });
    // A daemon thread may be inside a runtime whose statics exit() is about to destroy.
    Py_AtExit([] { await_zero(library_calls); });
}

} // namespace npu::python
