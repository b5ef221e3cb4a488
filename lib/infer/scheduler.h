#pragma once

#include <deque>

#include "infer/job.h"
#include "infer/worker_threads.h"
#include "model/outputs.h"

namespace npu {

/// Runs pictures through a stage side by side and in batches, and returns them in order.
/// One thread pushes and another pops; any may interrupt.
///
/// It cannot deadlock on requests, because one is always free or about to be: slots filled ahead
/// never take the last one, and a run that ends while none is free copies its outputs.
class Scheduler {
public:
    using Clock = std::chrono::steady_clock;

    /// The caller's own, such as a frame or an event.
    using Payload = std::unique_ptr<void, void (*)(void*)>;

    struct Item {
        Payload payload;
        std::shared_ptr<const Outputs> outputs; ///< Null if there was no job, or it failed.
        std::exception_ptr failure;
        Rect visible{};
        Clock::duration latency{}; ///< From its push to the end of its run.
    };

    /// A batch that is not full after `batch_timeout` runs as it is.
    Scheduler(std::shared_ptr<const Stage> stage, Clock::duration batch_timeout);
    ~Scheduler();

    /// The most pictures that wait inside.
    int capacity() const;

    /// Waits for room. `hand_over` gives the payload, once the picture is no longer read.
    /// This and the other waiting calls return false or nothing when interrupted.
    bool push(const Job& job, const Picture& picture, const std::function<Payload()>& hand_over);
    /// Keeps a payload without a job in its place.
    bool push(Payload payload);
    void run_partial_batch();
    /// Waits until all has been popped, and the popping thread has come back for more.
    bool drain();

    std::optional<Item> pop();

    void interrupt();
    /// Ends an interruption, and drops what was left inside.
    void reset();

private:
    struct Inference;
    struct Run;
    struct Shared;
    struct Entry {
        Payload payload;
        std::shared_ptr<Inference> inference;
    };

    std::optional<Slot> acquire_slot(std::unique_lock<std::mutex>& lock);
    void join_pending_run(const Slot& slot, std::shared_ptr<Inference> inference);
    void start_pending_run();

    std::shared_ptr<const Stage> stage_;
    Clock::duration batch_timeout_;
    SlotFiller filler_;

    std::shared_ptr<Shared> shared_; ///< Its mutex guards the members below.
    std::deque<Entry> entries_;
    int pictures_ = 0;
    std::shared_ptr<Run> pending_; ///< Still collecting slots.
    bool popped_item_in_use_ = false;
    bool interrupted_ = false;

    WorkerThreads workers_;
};

} // namespace npu
