#include "infer/scheduler.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "decoders/registry.h"
#include "infer/live_schedule.h"

namespace npu {

namespace {

constexpr size_t kMaxEntriesWithoutFrame = 64;

std::unique_ptr<Schedule> make_schedule(const Scheduler::Options& options,
                                        std::shared_ptr<StreamMonitor> monitor) {
    if (options.live)
        return std::make_unique<LiveSchedule>(std::move(monitor));
    return std::make_unique<InOrderSchedule>(options.interval);
}

/// A model that looks inside objects has a refresh of its own.
Stillness stillness_of(const Scheduler::Frame& frame) {
    const bool refines = frame.job.settings().regions.source == RegionSource::Objects;
    return refines ? Stillness() : frame.stillness;
}

void require_tracker(const Results* earlier) {
    const auto is_tracked = [](const StageReport& stage) { return stage.tracked; };
    if (earlier && !earlier->objects.empty() &&
        std::none_of(earlier->stages.begin(), earlier->stages.end(), is_tracked))
        throw Error(Error::Kind::Settings, "With live=true, results for regions=objects come with ",
                    "a later frame, and find their objects by track. Put nputrack before this ",
                    "model's npupreprocess, or set live=false.");
}

} // namespace

Scheduler::Scheduler(std::shared_ptr<Dispatcher> model, Options options)
    : options_(std::move(options)), time_(model->time()),
      monitor_(std::make_shared<StreamMonitor>()), lane_(std::make_shared<Lane>(std::move(model))),
      schedule_(make_schedule(options_, monitor_)) {
    lane_->expect_every_frame(schedule_->runs_every_frame());
}

Scheduler::~Scheduler() {
    interrupt();
    schedule_->cancel();
    entries_.clear();
}

std::shared_ptr<Lane> Scheduler::lane() const {
    const std::lock_guard lock(monitor_->mutex);
    return lane_;
}

int Scheduler::capacity() const {
    return schedule_->queue_size(lane()->stage()) + schedule_->frames_retained();
}

void Scheduler::use(std::shared_ptr<Dispatcher> model) {
    auto lane = std::make_shared<Lane>(std::move(model));
    lane_->expect_every_frame(false);
    lane_->run_partial_batch();
    schedule_->retire();
    regions_ = {};
    pacer_ = {};

    const std::lock_guard lock(monitor_->mutex);
    if (interrupted_)
        lane->interrupt();
    lane_.swap(lane);
}

Ticket Scheduler::plan(const Frame& frame, bool inferred) {
    const JobSettings& settings = frame.job.settings();
    const auto& model = lane_->stage().description;
    FrameOutputs header{model, {frame_number_, frame.pts_ns, frame.picture.visible.size()}, {}};
    header.report.name = options_.name.empty() ? model->name() : options_.name;
    header.report.inferred = inferred;
    header.report.refines = settings.regions.source == RegionSource::Objects;
    header.stillness = stillness_of(frame);
    header.report.embedding_model = model->embedding_identity(settings.overrides);

    RegionFinder::Found found;
    if (inferred) {
        if (options_.live && header.report.refines)
            require_tracker(frame.earlier.get());
        const Size input_as_stored = frame.picture.upright.of(model->input.size);
        const bool embeds = model->decoder.factory == &embedding_decoder();
        found = regions_.find(settings.regions, header.source,
                              {input_as_stored, model->context, embeds}, frame.earlier.get());
        pacer_.mark_inferred(header.stillness.look);
    }
    header.report.dropped = found.dropped;
    NPU_LOG(Frame, "Frame ", frame_number_, " has ", found.regions.size(), " regions for ",
            model->path, ".");
    return Ticket(std::make_shared<Inference>(monitor_, time_->now(), std::move(header),
                                              std::move(found.regions), frame.picture, settings));
}

bool Scheduler::push(const Frame& frame) {
    auto filled = frame.job.claim(*lane_->stage().description);
    const uint64_t look = stillness_of(frame).look;
    lane_->expect_every_frame(schedule_->runs_every_frame() && !frame.is_late && look == 0);
    const bool is_due = pacer_.is_due(options_.interval, frame.is_late, look);

    {
        std::unique_lock lock(monitor_->mutex);
        if (!has_room())
            NPU_LOG(Frame, "Frame ", frame_number_, " waits behind ", frames_, " others.");
        monitor_->changed.wait(lock, [&] { return interrupted_ || has_room(); });
        if (interrupted_)
            return false;
    }

    const auto plan_frame = [&](bool inferred) { return plan(frame, inferred); };
    Ticket ticket = schedule_->admit(
        {lane_, frame.picture, std::move(filled), is_due, plan_frame, frame.retain});
    ++frame_number_;
    if (!ticket)
        return false;
    Entry entry{frame.hand_over(), std::move(ticket), lane_, frame.picture.visible, time_->now()};

    const std::lock_guard lock(monitor_->mutex);
    if (interrupted_)
        return false;
    entries_.push_back(std::move(entry));
    ++frames_;
    monitor_->changed.notify_all();
    return true;
}

bool Scheduler::push(Payload payload) {
    std::unique_lock lock(monitor_->mutex);
    monitor_->changed.wait(
        lock, [&] { return interrupted_ || entries_.size() - frames_ < kMaxEntriesWithoutFrame; });
    if (interrupted_)
        return false;
    entries_.push_back({std::move(payload)});
    monitor_->changed.notify_all();
    return true;
}

bool Scheduler::drain() {
    lane_->run_partial_batch();
    std::unique_lock lock(monitor_->mutex);
    monitor_->changed.wait(
        lock, [&] { return interrupted_ || (entries_.empty() && !popped_item_in_use_); });
    return !interrupted_;
}

void Scheduler::cut() {
    first_of_scene_ = frame_number_;
    pacer_ = {};
}

void Scheduler::wait_for_first(std::unique_lock<std::mutex>& lock) {
    const auto first_is_ready = [&] {
        return !entries_.empty() &&
               (!entries_[0].inference || entries_[0].inference->is_finished());
    };
    while (!interrupted_ && !first_is_ready()) {
        const auto since = entries_.empty() ? std::nullopt : lane_->partial_batch_since();
        if (!since) {
            monitor_->changed.wait(lock);
            continue;
        }
        // When the batch holds up a full queue, no more pictures can come for it.
        const bool may_fill = has_room() || *since > entries_[0].queued;
        if (const auto deadline = *since + options_.batch_timeout;
            may_fill && time_->now() < deadline) {
            time_->wait_until(monitor_->changed, lock, deadline);
        } else {
            NPU_LOG(Debug, "A batch of ", lane_->stage().description->path,
                    " runs before it is full.");
            lane_->run_partial_batch();
        }
    }
}

std::optional<Scheduler::Item> Scheduler::pop() {
    std::unique_lock lock(monitor_->mutex);
    popped_item_in_use_ = false;
    monitor_->changed.notify_all();
    wait_for_first(lock);
    if (interrupted_)
        return std::nullopt;

    Entry entry = std::move(entries_[0]);
    entries_.pop_front();
    frames_ -= entry.inference ? 1 : 0;
    popped_item_in_use_ = true;
    monitor_->changed.notify_all();
    lock.unlock();
    return to_item(std::move(entry));
}

Scheduler::Item Scheduler::to_item(Entry entry) {
    Item item{std::move(entry.payload)};
    Ticket inference = std::move(entry.inference);
    if (!inference)
        return item;

    item.visible = entry.visible;
    const uint64_t number = inference->outputs.source.number;
    if (!inference->plans.empty())
        item.latency = inference->finished - inference->started;
    else if (Ticket finished = schedule_->deliver(number);
             finished && (finished->failure || finished->outputs.source.number >= first_of_scene_))
        inference = std::move(finished);

    item.failure = inference->failure;
    if (item.failure)
        return item;
    FrameOutputs& outputs = inference->outputs;
    if (outputs.source.number != number)
        outputs.report.late_from = outputs.source;
    item.outputs = std::make_shared<FrameOutputs>(std::move(outputs));
    return item;
}

void Scheduler::interrupt() {
    const std::lock_guard lock(monitor_->mutex);
    interrupted_ = true;
    lane_->interrupt();
    monitor_->changed.notify_all();
}

void Scheduler::reset() {
    schedule_->cancel();
    std::deque<Entry> dropped; // Payloads are released without the lock.
    std::unique_lock lock(monitor_->mutex);
    dropped.swap(entries_);
    frames_ = 0;
    popped_item_in_use_ = false;
    interrupted_ = false;
    lane_->resume();
    lock.unlock();

    dropped.clear();
    lane_->run_partial_batch();
    regions_ = {};
    pacer_ = {};
}

} // namespace npu
