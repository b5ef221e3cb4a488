#include "infer/scheduler.h"

#include <condition_variable>
#include <utility>

#include "infer/host_copies.h"

namespace npu {

namespace {

constexpr size_t kMaxEntriesWithoutJob = 64;

} // namespace

struct Scheduler::Inference {
    int slot = 0;
    Rect visible;
    Clock::time_point pushed;
    Outputs outputs;
    std::exception_ptr failure;
    std::optional<Clock::time_point> finished; ///< Until then, all else belongs to the run.
};

/// What a worker needs, even after the scheduler is gone.
struct Scheduler::Shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::shared_ptr<RequestPool> pool;
    HostCopies host_copies;
};

struct Scheduler::Run {
    std::shared_ptr<Batch> batch;
    std::vector<std::shared_ptr<Inference>> inferences;

    void execute(Shared& shared) {
        try {
            infer(shared);
        } catch (const Error&) {
            fail(std::current_exception());
        } catch (const std::exception& error) {
            fail(std::make_exception_ptr(
                Error(Error::Kind::Runtime, "Running ", inferences[0]->outputs.model->path,
                      " failed: ", error.what(), ". Check the device and its free memory.")));
        }
        batch.reset();

        const std::lock_guard lock(shared.mutex);
        for (const auto& inference : inferences)
            inference->finished = Clock::now();
        inferences.clear();
        shared.changed.notify_all();
    }

    void fail(const std::exception_ptr& failure) {
        for (const auto& inference : inferences) {
            inference->outputs = {};
            inference->failure = failure;
        }
    }

    void infer(Shared& shared) {
        int slots = 0;
        for (const auto& inference : inferences)
            slots = std::max(slots, inference->slot + 1);
        batch->request().run(slots);

        const bool request_is_needed = shared.pool->is_exhausted();
        for (const auto& inference : inferences) {
            Outputs& outputs = inference->outputs;
            for (size_t index = 0; index < outputs.model->signature.outputs.size(); ++index)
                outputs.tensors.push_back(batch->request().output(index, inference->slot));
            outputs.storage = batch;
            if (request_is_needed)
                shared.host_copies.take_over(outputs);
        }
    }
};

Scheduler::Scheduler(std::shared_ptr<const Stage> stage, Clock::duration batch_timeout)
    : stage_(std::move(stage)), batch_timeout_(batch_timeout), shared_(std::make_shared<Shared>()),
      workers_(stage_->requests) {
    shared_->pool = stage_->pool;
}

Scheduler::~Scheduler() = default;

int Scheduler::capacity() const {
    return stage_->requests * stage_->description->signature.batch;
}

bool Scheduler::push(const Job& job, const Picture& picture,
                     const std::function<Payload()>& hand_over) {
    const Job::Plan plan = job.plan_for(*stage_, picture);
    std::optional<Slot> slot = job.claim(plan);

    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait(lock, [&] { return interrupted_ || pictures_ < capacity(); });
    // A batch may run out of time, and start without a slot that was being filled for it.
    while (!interrupted_ && (!slot || slot->batch->is_sealed())) {
        slot.reset();
        slot = acquire_slot(lock);
        if (!slot)
            break;
        lock.unlock();
        filler_.fill(*slot, plan, picture);
        lock.lock();
    }
    if (interrupted_)
        return false;

    const auto inference = std::make_shared<Inference>();
    inference->slot = slot->index;
    inference->visible = picture.visible;
    inference->pushed = Clock::now();
    inference->outputs.model = plan.model;
    inference->outputs.placement = plan.placement;
    inference->outputs.placement.source.x -= picture.visible.x;
    inference->outputs.placement.source.y -= picture.visible.y;
    entries_.push_back({hand_over(), inference});
    ++pictures_;
    join_pending_run(*slot, inference);
    slot.reset();
    return true;
}

std::optional<Slot> Scheduler::acquire_slot(std::unique_lock<std::mutex>& lock) {
    if (const auto index = pending_ ? pending_->batch->add_slot() : std::nullopt)
        return Slot{pending_->batch, *index};
    start_pending_run();

    std::shared_ptr<Batch> batch;
    shared_->changed.wait(lock,
                          [&] { return interrupted_ || (batch = stage_->pool->try_batch()); });
    if (!batch)
        return std::nullopt;
    return Slot{batch, *batch->add_slot()};
}

void Scheduler::join_pending_run(const Slot& slot, std::shared_ptr<Inference> inference) {
    if (pending_ && pending_->batch != slot.batch)
        start_pending_run();
    if (!pending_)
        pending_ = std::make_shared<Run>(Run{slot.batch, {}});
    pending_->inferences.push_back(std::move(inference));
    if (static_cast<int>(pending_->inferences.size()) == stage_->description->signature.batch)
        start_pending_run();
    else
        shared_->changed.notify_all();
}

void Scheduler::start_pending_run() {
    if (!pending_)
        return;
    pending_->batch->seal();
    workers_.post([run = std::move(pending_), shared = shared_] { run->execute(*shared); });
}

bool Scheduler::push(Payload payload) {
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait(
        lock, [&] { return interrupted_ || entries_.size() - pictures_ < kMaxEntriesWithoutJob; });
    if (interrupted_)
        return false;
    entries_.push_back({std::move(payload), nullptr});
    shared_->changed.notify_all();
    return true;
}

void Scheduler::run_partial_batch() {
    const std::lock_guard lock(shared_->mutex);
    start_pending_run();
}

bool Scheduler::drain() {
    std::unique_lock lock(shared_->mutex);
    start_pending_run();
    shared_->changed.wait(
        lock, [&] { return interrupted_ || (entries_.empty() && !popped_item_in_use_); });
    return !interrupted_;
}

std::optional<Scheduler::Item> Scheduler::pop() {
    std::unique_lock lock(shared_->mutex);
    popped_item_in_use_ = false;
    shared_->changed.notify_all();

    const auto first_is_ready = [&] {
        return !entries_.empty() && (!entries_[0].inference || entries_[0].inference->finished);
    };
    while (!interrupted_ && !first_is_ready()) {
        if (!pending_) {
            shared_->changed.wait(lock);
        } else if (const auto deadline = pending_->inferences[0]->pushed + batch_timeout_;
                   Clock::now() < deadline) {
            shared_->changed.wait_until(lock, deadline);
        } else {
            start_pending_run();
        }
    }
    if (interrupted_)
        return std::nullopt;

    Item item{std::move(entries_[0].payload), nullptr, nullptr};
    if (const auto& inference = entries_[0].inference) {
        item.failure = inference->failure;
        item.visible = inference->visible;
        item.latency = *inference->finished - inference->pushed;
        if (!item.failure)
            item.outputs = std::make_shared<Outputs>(std::move(inference->outputs));
        --pictures_;
    }
    entries_.pop_front();
    popped_item_in_use_ = true;
    shared_->changed.notify_all();
    return item;
}

void Scheduler::interrupt() {
    const std::lock_guard lock(shared_->mutex);
    interrupted_ = true;
    shared_->changed.notify_all();
}

void Scheduler::reset() {
    std::deque<Entry> dropped; // Payloads are released without the lock.
    const std::lock_guard lock(shared_->mutex);
    workers_.drop_waiting_tasks();
    if (pending_)
        std::exchange(pending_, nullptr)->batch->seal();

    dropped.swap(entries_);
    pictures_ = 0;
    popped_item_in_use_ = false;
    interrupted_ = false;
}

} // namespace npu
