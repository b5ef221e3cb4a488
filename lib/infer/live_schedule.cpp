#include "infer/live_schedule.h"

#include <algorithm>

namespace npu {

Ticket LiveSchedule::admit(Arrival arrival) {
    arrival.filled.reset();
    if (auto slot = arrival.is_due ? try_slot(*arrival.lane) : std::nullopt) {
        if (Ticket unawaited = arrival.plan(true); !unawaited->plans.empty())
            start(arrival, std::move(unawaited), std::move(*slot));
    }
    return arrival.plan(false);
}

std::optional<Slot> LiveSchedule::try_slot(Lane& lane) {
    std::unique_lock lock(monitor_->mutex);
    const auto running = std::count_if(started_.begin(), started_.end(), [](const Started& run) {
        return !run.inference->is_finished();
    });
    // One more is finished, and leaves with this frame.
    const bool has_room = static_cast<int>(started_.size()) <= lane.stage().requests;
    lock.unlock();

    // A stream with nothing running queues behind the others that share the model.
    if (!has_room || (is_feeding_ && *is_feeding_) || (running > 0 && !lane.has_idle_worker()))
        return std::nullopt;
    return lane.try_slot();
}

void LiveSchedule::start(const Arrival& arrival, Ticket ticket, Slot slot) {
    Lane& lane = *arrival.lane;
    // Another stream may start a batch that is being filled, and then a new slot must be awaited.
    const bool never_waits = ticket->plans.size() == 1 &&
                             (lane.stage().description->signature.batch == 1 || !lane.is_shared());
    if (never_waits) {
        lane.feed(ticket.shared(), arrival.picture, std::nullopt, std::move(slot));
        lane.run_partial_batch();
    } else {
        feed_in_background(arrival, ticket.shared(), std::move(slot));
    }
    std::list<Started> run;
    run.push_back({std::move(ticket), arrival.lane});
    const std::lock_guard lock(monitor_->mutex);
    started_.splice(started_.end(), run);
}

void LiveSchedule::feed_in_background(const Arrival& arrival, std::shared_ptr<Inference> inference,
                                      Slot slot) {
    if (!feeder_)
        feeder_.emplace(1);
    auto picture = arrival.retain();
    is_feeding_ = std::make_shared<std::atomic<bool>>(true);
    feeder_->post([lane = arrival.lane, inference = std::move(inference), slot = std::move(slot),
                   picture = std::move(picture), is_feeding = is_feeding_]() mutable {
        try {
            lane->feed(inference, *picture, std::nullopt, std::move(slot));
        } catch (const std::exception&) {
            inference->fail(std::current_exception());
        }
        lane->run_partial_batch();
        picture.reset();
        *is_feeding = false;
    });
}

Ticket LiveSchedule::deliver(uint64_t frame_number) {
    std::list<Started> ended; // Tickets end, and a replaced model unloads, without the lock.
    const std::lock_guard lock(monitor_->mutex);
    if (!retired_.empty() && retired_.front().inference->is_finished())
        ended.splice(ended.end(), retired_, retired_.begin());

    Ticket* newest = nullptr;
    while (!started_.empty() && started_.front().inference->is_finished() &&
           started_.front().inference->outputs.source.number <= frame_number) {
        newest = &started_.front().inference;
        ended.splice(ended.end(), started_, started_.begin());
        // Newer outputs outdate older ones, unless each is about other objects.
        if ((*newest)->failure || (*newest)->outputs.report.refines)
            break;
    }
    return newest ? std::move(*newest) : Ticket();
}

void LiveSchedule::retire() {
    const std::lock_guard lock(monitor_->mutex);
    // In front, so that a run that never ends keeps only its own and older models loaded.
    retired_.splice(retired_.begin(), started_);
}

void LiveSchedule::cancel() {
    std::list<Started> dropped;
    std::unique_lock lock(monitor_->mutex);
    dropped.splice(dropped.end(), started_);
    dropped.splice(dropped.end(), retired_);
    lock.unlock();
    for (const Started& run : dropped)
        run.lane->interrupt();
    feeder_.reset();
    is_feeding_.reset();
}

} // namespace npu
