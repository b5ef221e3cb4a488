#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "app/elements.h"

namespace npu::app {

using Timeout = std::optional<std::chrono::milliseconds>;

/// Plays a pipeline once. A thread of its own reads the bus and makes every change of state, so
/// that any other, even a streaming one, can ask it to stop.
///
/// Its lock also guards whatever else callers wait for, so the end or a failure wakes them all.
class Player {
public:
    using Lock = std::unique_lock<std::mutex>;

    /// How long a stop waits for the end of the stream to reach every sink.
    static constexpr std::chrono::seconds kPatience{5};

    explicit Player(const std::string& launch_line);
    ~Player();

    GstElement* pipeline() const { return pipeline_.get(); }
    void on_message(std::function<void(GstMessage*)> callback);

    /// Starts the thread, unless that was done or a stop came first. `prepare` runs just before.
    void launch(const std::function<void()>& prepare);
    void wait_for_start();
    void end();
    /// Waits for the end, unless this thread serves a player, which the other's may be waiting for.
    void stop();
    /// Stops it, and no more messages go to callbacks, whose captures may be gone. Waits for the
    /// end, or is false if that has to wait for this thread.
    bool close();
    bool is_closing() const { return is_closing_; }
    bool wait(Timeout timeout);

    /// Runs code on behalf of a C callback, unless it is stopping. An exception is its failure.
    void call_back(const std::function<void()>& body);

    Lock lock() { return Lock(mutex_); }
    void notify() { changed_.notify_all(); }
    /// Also returns at a stop, a failure or the end.
    void wait_until(Lock& lock, const std::function<bool()>& holds, Timeout timeout = {});

    // These need the lock.
    void require_unstarted() const;
    void throw_failure() const;
    bool is_stopping() const { return is_stopping_; }
    bool takes_input() const { return !is_ending_ && !is_stopping_ && !failure_ && !has_ended_; }

private:
    void ask_to_stop();
    bool await_end(Lock& held);
    void guard(const std::function<void()>& body);
    void run();
    void play();
    void drain();
    void handle(const MiniRef<GstMessage>& message);
    void end_sources();
    void fail(std::exception_ptr failure);
    void wake();
    bool is_playing() const;

    Ref<GstElement> pipeline_;
    Ref<GstBus> bus_;
    std::vector<std::function<void(GstMessage*)>> listeners_;

    std::mutex mutex_;
    std::condition_variable changed_;
    bool has_started_ = false;
    bool is_ending_ = false;
    bool is_stopping_ = false;
    bool has_ended_ = false;
    std::atomic<bool> is_closing_{false};
    std::exception_ptr failure_;
    std::thread thread_;

    // Only the player's thread touches these.
    bool is_drained_ = false;
    Ref<GstElement> broken_; ///< The element that posted the first error.
    std::future<void> sending_end_;
};

} // namespace npu::app
