#pragma once

#include "infer/inference.h"
#include "infer/worker_threads.h"

namespace npu {

/// The workers of one loaded model, for any number of streams. Each stream comes through a Lane.
///
/// It cannot deadlock on requests, because one is always free or about to be: slots filled ahead
/// never take the last one, and a run that ends while none is free copies its outputs.
class Dispatcher {
public:
    explicit Dispatcher(std::shared_ptr<const Stage> stage,
                        std::shared_ptr<const TimeSource> time = std::make_shared<TimeSource>());

    const Stage& stage() const { return *stage_; }
    const std::shared_ptr<const TimeSource>& time() const;
    /// Whether the model is still at a run that began earlier.
    bool has_run_from_before(Inference::Clock::time_point time) const;

private:
    friend class Lane;
    struct Run;
    struct State;

    std::shared_ptr<const Stage> stage_;
    std::shared_ptr<State> state_; ///< A worker that is stuck in a driver keeps it.
    WorkerThreads workers_;
};

/// One stream's way into a model. Lanes get slots in the order in which they asked, so each has an
/// equal share, and their pictures fill batches together. One thread at a time feeds a lane.
class Lane {
public:
    using Clock = Inference::Clock;

    explicit Lane(std::shared_ptr<Dispatcher> dispatcher);
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    ~Lane();

    const std::shared_ptr<Dispatcher>& model() const { return dispatcher_; }
    const Stage& stage() const { return dispatcher_->stage(); }

    bool is_shared() const;
    /// Whether a slot that is filled upstream will be used, and is not another stream's turn.
    bool wants_slots_filled() const { return expects_every_frame_ && !is_shared(); }
    void expect_every_frame(bool expected) { expects_every_frame_ = expected; }

    bool has_idle_worker() const;
    /// Does not wait. A lane that is refused keeps its place in the line for a while.
    std::optional<Slot> try_slot();

    /// Writes each part into a slot and submits it. The first goes into `spare`, if there is one,
    /// or is in `filled` already. It waits for other slots, and is false when interrupted.
    bool feed(const std::shared_ptr<Inference>& inference, const Picture& picture,
              std::optional<Job::Filled> filled, std::optional<Slot> spare = {});

    /// Since when a batch with a picture of this lane has waited for more.
    std::optional<Clock::time_point> partial_batch_since() const;
    void run_partial_batch();

    void interrupt();
    void resume();

private:
    using Run = Dispatcher::Run;

    const TimeSource& time() const { return *dispatcher_->time(); }
    std::optional<Slot> wait_for_slot();
    std::optional<Slot> take_turn(Clock::time_point keep_place_until,
                                  std::condition_variable* sleeper);
    void leave_line();
    bool submit(Slot slot, const std::shared_ptr<Inference>& inference, size_t part);
    void start(const std::shared_ptr<Run>& run);

    std::shared_ptr<Dispatcher> dispatcher_;
    Dispatcher::State& state_; ///< Its mutex guards the two members below.
    std::shared_ptr<Run> latest_run_;
    bool interrupted_ = false;
    std::condition_variable moved_up_; ///< To the front of those that wait for a slot.

    std::atomic<bool> expects_every_frame_{false};
    SlotFiller filler_;
};

} // namespace npu
