#include "infer/scheduler.h"

#include <algorithm>
#include <utility>

#include "base/file.h"

namespace npu {

namespace {

constexpr size_t kMaxEntriesWithoutFrame = 64;
/// Each is one more buffer in a camera's pool.
constexpr int kMaxSkippedFramesHeld = 8;

std::string stem_of(const std::string& path) {
    const GlibString name(g_filename_display_basename(without_extension(path).c_str()));
    return name.get();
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
    : options_(std::move(options)), progress_(std::make_shared<Progress>()),
      lane_(std::make_shared<Lane>(std::move(model))), live_runs_(progress_) {
    lane_->expect_every_frame(!options_.live && options_.interval == 1);
}

Scheduler::~Scheduler() {
    interrupt();
    live_runs_.cancel();
    entries_.clear();
}

std::shared_ptr<Lane> Scheduler::lane() const {
    const std::lock_guard lock(progress_->mutex);
    return lane_;
}

int Scheduler::capacity() const {
    // A live stream hands on one frame, and may keep another for its regions.
    return capacity_of(*lane()) + (options_.live ? 1 : 0);
}

int Scheduler::capacity_of(const Lane& lane) const {
    if (options_.live)
        return 1;
    return lane.stage().requests * lane.stage().description->signature.batch +
           std::min(options_.interval - 1, kMaxSkippedFramesHeld);
}

void Scheduler::use(std::shared_ptr<Dispatcher> model) {
    auto lane = std::make_shared<Lane>(std::move(model));
    lane_->expect_every_frame(false);
    lane_->run_partial_batch();
    live_runs_.retire();
    regions_ = {};
    pacer_ = {};

    const std::lock_guard lock(progress_->mutex);
    if (interrupted_)
        lane->interrupt();
    lane_.swap(lane);
}

std::shared_ptr<Inference> Scheduler::plan(const Frame& frame, bool inferred) {
    const JobSettings& settings = frame.job.settings();
    const auto& model = lane_->stage().description;
    FrameOutputs header{model, {frame_number_, frame.pts_ns, frame.picture.visible.size()}, {}};
    header.report.name = options_.name.empty() ? stem_of(model->path) : options_.name;
    header.report.inferred = inferred;
    header.report.refines = settings.regions.source == RegionSource::Objects;

    RegionFinder::Found found;
    if (inferred) {
        if (options_.live && header.report.refines)
            require_tracker(frame.earlier.get());
        const Size input_as_stored = frame.picture.upright.of(model->input.size);
        found =
            regions_.find(settings.regions, header.source, input_as_stored, frame.earlier.get());
        pacer_.mark_inferred();
    }
    header.report.dropped = found.dropped;
    return std::make_shared<Inference>(progress_, std::move(header), std::move(found.regions),
                                       frame.picture, settings.overrides);
}

bool Scheduler::push(const Frame& frame) {
    auto filled = frame.job.claim(*lane_->stage().description);
    lane_->expect_every_frame(!options_.live && options_.interval == 1 && !frame.is_late);
    const bool is_due = pacer_.is_due(options_.interval, frame.is_late);

    std::unique_lock lock(progress_->mutex);
    progress_->changed.wait(lock, [&] { return interrupted_ || frames_ < capacity_of(*lane_); });
    if (interrupted_)
        return false;
    lock.unlock();

    if (options_.live) {
        filled.reset();
        if (auto slot = is_due ? live_runs_.try_admit(*lane_) : std::nullopt) {
            if (const auto unawaited = plan(frame, true); !unawaited->plans.empty())
                live_runs_.start(lane_, unawaited, std::move(*slot), frame.picture, frame.retain);
        }
    }
    const auto inference = plan(frame, is_due && !options_.live);
    ++frame_number_;
    if (!options_.live && !lane_->feed(inference, frame.picture, std::move(filled)))
        return false;

    lock.lock();
    if (interrupted_)
        return false;
    entries_.push_back({frame.hand_over(), inference, lane_, frame.picture.visible, Clock::now()});
    ++frames_;
    progress_->changed.notify_all();
    return true;
}

bool Scheduler::push(Payload payload) {
    std::unique_lock lock(progress_->mutex);
    progress_->changed.wait(
        lock, [&] { return interrupted_ || entries_.size() - frames_ < kMaxEntriesWithoutFrame; });
    if (interrupted_)
        return false;
    entries_.push_back({std::move(payload)});
    progress_->changed.notify_all();
    return true;
}

bool Scheduler::drain() {
    lane_->run_partial_batch();
    std::unique_lock lock(progress_->mutex);
    progress_->changed.wait(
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
            progress_->changed.wait(lock);
            continue;
        }
        // When the batch holds up a full queue, no more pictures can come for it.
        const bool may_fill = frames_ < capacity_of(*lane_) || *since > entries_[0].queued;
        if (const auto deadline = *since + options_.batch_timeout;
            may_fill && Clock::now() < deadline)
            progress_->changed.wait_until(lock, deadline);
        else
            lane_->run_partial_batch();
    }
}

std::optional<Scheduler::Item> Scheduler::pop() {
    std::unique_lock lock(progress_->mutex);
    popped_item_in_use_ = false;
    progress_->changed.notify_all();
    wait_for_first(lock);
    if (interrupted_)
        return std::nullopt;

    Entry entry = std::move(entries_[0]);
    entries_.pop_front();
    frames_ -= entry.inference ? 1 : 0;
    popped_item_in_use_ = true;
    progress_->changed.notify_all();
    lock.unlock();
    return to_item(std::move(entry));
}

Scheduler::Item Scheduler::to_item(Entry entry) {
    Item item{std::move(entry.payload)};
    std::shared_ptr<Inference> inference = std::move(entry.inference);
    if (!inference)
        return item;

    item.visible = entry.visible;
    const uint64_t number = inference->outputs.source.number;
    if (!inference->plans.empty())
        item.latency = inference->finished - inference->started;
    else if (auto finished = options_.live ? live_runs_.take(number) : nullptr;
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
    const std::lock_guard lock(progress_->mutex);
    interrupted_ = true;
    lane_->interrupt();
    progress_->changed.notify_all();
}

void Scheduler::reset() {
    live_runs_.cancel();
    std::deque<Entry> dropped; // Payloads are released without the lock.
    std::unique_lock lock(progress_->mutex);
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
