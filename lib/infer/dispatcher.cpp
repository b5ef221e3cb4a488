#include "infer/dispatcher.h"

#include <algorithm>
#include <list>
#include <set>
#include <utility>

#include "base/log.h"
#include "infer/host_copies.h"

namespace npu {

namespace {

/// Longer than a camera takes for its next frame. Until then, a slot stays free for that stream.
constexpr std::chrono::seconds kPlaceIsKept{1};

} // namespace

struct Dispatcher::State {
    struct Place {
        const Lane* lane;
        Lane::Clock::time_point kept_until;
        std::condition_variable* sleeper = nullptr; ///< The lane's own, while it waits.
    };

    /// Only the first that waits follows each change. Those behind it would wake for nothing.
    std::condition_variable* first_sleeper() const {
        const auto first = std::find_if(line.begin(), line.end(),
                                        [](const Place& place) { return place.sleeper; });
        return first == line.end() ? nullptr : first->sleeper;
    }

    void move_up() const {
        if (std::condition_variable* next = first_sleeper())
            next->notify_one();
    }

    std::shared_ptr<const Stage> stage;
    std::shared_ptr<const TimeSource> time;
    HostCopies host_copies;
    std::atomic<int> lanes{0};

    std::mutex mutex;
    std::condition_variable changed;
    std::list<Place> line;
    std::weak_ptr<Batch> open_batch;              ///< Gives its slots before another is begun.
    std::vector<std::shared_ptr<Run>> collecting; ///< Their batches are not full yet.
    std::multiset<Lane::Clock::time_point> started_runs; ///< The `since` of those not ended.
};

struct Dispatcher::Run {
    struct Task {
        int slot;
        std::shared_ptr<Inference> inference;
        size_t part;
        bool has_siblings;
    };

    std::shared_ptr<Batch> batch;
    Lane::Clock::time_point since;
    std::vector<Task> tasks{};
    bool is_started = false;

    void execute(State& state) {
        const auto start = state.time->now();
        NPU_LOG(Frame, "A run of ", state.stage->description->path, " begins with ", tasks.size(),
                " pictures.");
        std::vector<Outputs> outputs;
        std::exception_ptr failure;
        try {
            outputs = infer(state);
        } catch (const Error&) {
            failure = std::current_exception();
        } catch (const std::exception& error) {
            failure = std::make_exception_ptr(
                Error(Error::Kind::Runtime, "Running ", state.stage->description->path,
                      " failed: ", error.what(), ". Check the device and its free memory."));
        }
        const auto end = state.time->now();
        const auto time_each = (end - start) / static_cast<int>(tasks.size());
        NPU_LOG(Frame, "A run of ", state.stage->description->path, failure ? " failed" : " ended",
                " after ", std::chrono::duration<double, std::milli>(end - start).count(), " ms.");

        batch.reset();
        std::unique_lock lock(state.mutex);
        state.started_runs.erase(state.started_runs.find(since));
        lock.unlock();
        for (size_t index = 0; index < tasks.size(); ++index) {
            Inference& inference = *tasks[index].inference;
            if (failure)
                inference.fail(failure);
            else if (!inference.is_cancelled)
                inference.finish_part(tasks[index].part, std::move(outputs[index]), time_each, end);
        }
        tasks.clear();
        outputs.clear();
        lock.lock();
        state.changed.notify_all();
    }

    /// One for each task, or none if all were cancelled.
    std::vector<Outputs> infer(State& state) const {
        int slots = 0;
        for (const Task& task : tasks)
            slots = task.inference->is_cancelled ? slots : std::max(slots, task.slot + 1);
        if (slots == 0)
            return {};
        batch->wait_until_filled();
        batch->request().run(slots);

        // Outputs that wait for their frame's other parts, or for a stream that may be stalled,
        // must leave a request for each worker.
        const Stage& stage = *state.stage;
        const bool may_wait_long =
            state.lanes > 1 || std::any_of(tasks.begin(), tasks.end(),
                                           [](const Task& task) { return task.has_siblings; });
        const bool request_is_needed =
            stage.pool->available() < (may_wait_long ? stage.requests : 1);

        std::vector<Outputs> all(tasks.size());
        for (size_t task = 0; task < tasks.size(); ++task) {
            if (tasks[task].slot >= slots)
                continue;
            for (size_t index = 0; index < stage.description->signature.outputs.size(); ++index)
                all[task].tensors.push_back(batch->request().output(index, tasks[task].slot));
            all[task].storage = batch;
            if (request_is_needed)
                state.host_copies.take_over(all[task]);
        }
        return all;
    }
};

Dispatcher::Dispatcher(std::shared_ptr<const Stage> stage, std::shared_ptr<const TimeSource> time)
    : stage_(std::move(stage)), state_(std::make_shared<State>()), workers_(stage_->requests) {
    state_->stage = stage_;
    state_->time = std::move(time);
    // The mutex may be held here. A waiter who misses this is woken by the end of the next run.
    stage_->pool->on_return([weak = std::weak_ptr(state_)] {
        if (const auto state = weak.lock())
            state->changed.notify_all();
    });
}

const std::shared_ptr<const TimeSource>& Dispatcher::time() const {
    return state_->time;
}

bool Dispatcher::has_run_from_before(Inference::Clock::time_point time) const {
    const std::lock_guard lock(state_->mutex);
    return !state_->started_runs.empty() && *state_->started_runs.begin() < time;
}

Lane::Lane(std::shared_ptr<Dispatcher> dispatcher)
    : dispatcher_(std::move(dispatcher)), state_(*dispatcher_->state_) {
    ++state_.lanes;
}

Lane::~Lane() {
    interrupt();
    run_partial_batch();
    --state_.lanes;
}

bool Lane::is_shared() const {
    return state_.lanes > 1;
}

bool Lane::has_idle_worker() const {
    const std::lock_guard lock(state_.mutex);
    return static_cast<int>(state_.started_runs.size()) < stage().requests;
}

std::optional<Slot> Lane::try_slot() {
    const std::lock_guard lock(state_.mutex);
    return take_turn(time().now() + kPlaceIsKept, nullptr);
}

std::optional<Slot> Lane::wait_for_slot() {
    std::unique_lock lock(state_.mutex);
    while (!interrupted_) {
        if (auto slot = take_turn(time().now() + 2 * kPlaceIsKept, &moved_up_)) {
            state_.move_up();
            return slot;
        }
        // With nothing running, a batch that lacks a dropped frame may be all that can end.
        while (state_.started_runs.empty() && !state_.collecting.empty())
            start(std::shared_ptr(state_.collecting.front()));
        NPU_LOG(Debug, "A picture waits for a request of ", stage().description->path,
                ". Running: ", state_.started_runs.size(),
                ". Streams in line: ", state_.line.size(), ".");
        time().wait_until(state_.first_sleeper() == &moved_up_ ? state_.changed : moved_up_, lock,
                          time().now() + kPlaceIsKept);
    }
    return std::nullopt;
}

std::optional<Slot> Lane::take_turn(Clock::time_point keep_place_until,
                                    std::condition_variable* sleeper) {
    auto& line = state_.line;
    line.remove_if([this, now = time().now()](const auto& place) {
        return place.lane != this && place.kept_until < now;
    });
    auto own = std::find_if(line.begin(), line.end(),
                            [this](const auto& place) { return place.lane == this; });
    if (own == line.end())
        own = line.insert(own, {this, {}});
    *own = {this, keep_place_until, sleeper};

    RequestPool& pool = *stage().pool;
    auto batch = state_.open_batch.lock();
    const int free_slots =
        (batch ? batch->free_slots() : 0) + pool.available() * stage().description->signature.batch;
    if (std::distance(line.begin(), own) >= free_slots)
        return std::nullopt;

    auto index = batch ? batch->add_slot() : std::nullopt;
    if (!index) {
        state_.open_batch = batch = pool.try_batch();
        if (!batch)
            return std::nullopt;
        index = batch->add_slot();
    }
    line.erase(own);
    return Slot{std::move(batch), *index};
}

void Lane::leave_line() {
    state_.line.remove_if([this](const auto& place) { return place.lane == this; });
    state_.move_up();
    moved_up_.notify_one();
    state_.changed.notify_all();
}

bool Lane::feed(const std::shared_ptr<Inference>& inference, const Picture& picture,
                std::optional<Job::Filled> filled, std::optional<Slot> spare) {
    const auto add_time = [&](std::chrono::nanoseconds time) {
        const std::lock_guard lock(inference->monitor->mutex);
        inference->outputs.report.preprocess_time += time;
    };
    const auto& plans = inference->plans;
    size_t part = 0;
    if (filled && !plans.empty() && filled->plan.placement == plans[0].placement) {
        add_time(filled->time);
        part += submit(std::move(filled->slot), inference, 0) ? 1 : 0;
    }
    filled.reset();

    while (part < plans.size()) {
        auto slot = spare ? std::exchange(spare, std::nullopt) : wait_for_slot();
        if (!slot)
            return false;
        add_time(filler_.fill(*slot, plans[part], picture));
        part += submit(std::move(*slot), inference, part) ? 1 : 0;
    }
    return true;
}

/// False if the batch ran out of time, and started while the slot was being filled.
bool Lane::submit(Slot slot, const std::shared_ptr<Inference>& inference, size_t part) {
    const std::lock_guard lock(state_.mutex);
    if (slot.batch->is_sealed())
        return false;

    auto& runs = state_.collecting;
    const auto found = std::find_if(runs.begin(), runs.end(),
                                    [&](const auto& run) { return run->batch == slot.batch; });
    const auto run = found != runs.end()
                         ? *found
                         : runs.emplace_back(std::make_shared<Run>(Run{slot.batch, time().now()}));
    if (latest_run_ != run)
        start(std::exchange(latest_run_, run));

    run->tasks.push_back({slot.index, inference, part, inference->plans.size() > 1});
    if (static_cast<int>(run->tasks.size()) == stage().description->signature.batch) {
        start(run);
    } else {
        if (slot.batch->free_slots() > 0)
            state_.open_batch = slot.batch;
        state_.changed.notify_all();
    }
    // Before a worker can finish, so that it finds the request free.
    slot.batch.reset();
    return true;
}

void Lane::start(const std::shared_ptr<Run>& run) {
    if (!run || std::exchange(run->is_started, true))
        return;
    run->batch->seal();
    auto& runs = state_.collecting;
    runs.erase(std::remove(runs.begin(), runs.end(), run), runs.end());
    state_.started_runs.insert(run->since);
    dispatcher_->workers_.post([run, state = dispatcher_->state_] { run->execute(*state); });
}

std::optional<Lane::Clock::time_point> Lane::partial_batch_since() const {
    const std::lock_guard lock(state_.mutex);
    if (!latest_run_ || latest_run_->is_started)
        return std::nullopt;
    return latest_run_->since;
}

void Lane::run_partial_batch() {
    const std::lock_guard lock(state_.mutex);
    start(latest_run_);
}

void Lane::interrupt() {
    const std::lock_guard lock(state_.mutex);
    interrupted_ = true;
    leave_line();
}

void Lane::resume() {
    const std::lock_guard lock(state_.mutex);
    interrupted_ = false;
}

} // namespace npu
