#include "results/event_log.h"

#include <algorithm>
#include <utility>

#include <glib.h>

namespace npu {

namespace {

/// From the clock, so that a subscriber who drops repeats does not drop the events of a new run.
uint64_t next_id() {
    static std::mutex mutex;
    static uint64_t last = 0;
    const std::lock_guard lock(mutex);
    return last = std::max<uint64_t>(last + 1, g_get_real_time());
}

} // namespace

void EventLog::keep(Event& event) {
    if (event.id == 0)
        event.id = next_id();
    if (events_.size() == kCapacity)
        events_.pop_front();
    events_.push_back(event);
    ++end_;
}

bool EventLog::record(Results& results, Size size) {
    const std::lock_guard lock(mutex_);
    auto mark = std::make_shared<EventMark>(EventMark{shared_from_this(), end_, {}});
    for (Event& event : results.events) {
        if (event.id != 0)
            continue;
        keep(event);
        mark->events.push_back(event);
    }
    results.event_marks.push_back(mark);
    if (mark->events.empty())
        return false;
    scene_ = {size, results.zones};
    return true;
}

void EventLog::record(std::vector<Event> events, Scene scene) {
    const std::lock_guard lock(mutex_);
    for (Event& event : events)
        keep(event);
    scene_ = std::move(scene);
}

void EventLog::amend(const Event& named) const {
    const std::lock_guard lock(mutex_);
    const auto kept = std::find_if(events_.rbegin(), events_.rend(),
                                   [&](const Event& event) { return event.id == named.id; });
    if (kept != events_.rend())
        *kept = named;
}

uint64_t EventLog::end() const {
    const std::lock_guard lock(mutex_);
    return end_;
}

std::vector<Event> EventLog::between(uint64_t first, uint64_t end) const {
    const std::lock_guard lock(mutex_);
    const uint64_t oldest = end_ - events_.size();
    const auto at = [&](uint64_t position) {
        return events_.begin() + (std::clamp(position, oldest, end_) - oldest);
    };
    return {at(std::min(first, end)), at(end)};
}

EventLog::Scene EventLog::scene() const {
    const std::lock_guard lock(mutex_);
    return scene_;
}

void name_files(Results& results, const std::vector<Event>& named) {
    const auto amend = [&](std::vector<Event>& events) {
        for (const Event& event : named)
            std::replace_if(
                events.begin(), events.end(),
                [&](const Event& other) { return other.id == event.id; }, event);
    };
    amend(results.events);
    for (auto& mark : results.event_marks) {
        auto changed = std::make_shared<EventMark>(*mark);
        amend(changed->events);
        for (const Event& event : named)
            changed->log->amend(event);
        mark = std::move(changed);
    }
}

EventFeed::Place& EventFeed::place_in(const std::shared_ptr<const EventLog>& log) {
    for (Place& place : places_) {
        if (place.log.lock() == log)
            return place;
    }
    const auto is_gone = [](const Place& place) { return place.log.expired(); };
    places_.erase(std::remove_if(places_.begin(), places_.end(), is_gone), places_.end());
    return places_.emplace_back(Place{log});
}

void EventFeed::follow(const std::shared_ptr<const EventLog>& log, uint64_t position) {
    place_in(log).next = position;
}

uint64_t EventFeed::position_in(const EventLog& log) const {
    for (const Place& place : places_) {
        if (place.log.lock().get() == &log)
            return place.next;
    }
    return log.end();
}

std::vector<Event> EventFeed::catch_up(Place& place, const EventLog& log, uint64_t end) {
    if (end <= place.next)
        return {};
    std::vector<Event> missed = log.between(place.next, end);
    lost_ += end - std::exchange(place.next, end) - missed.size();
    return missed;
}

std::vector<Event> EventFeed::take_up_to(const Results& results) {
    std::vector<Event> taken;
    for (const auto& mark : results.event_marks) {
        Place& place = place_in(mark->log);
        for (Event& missed : catch_up(place, *mark->log, mark->first))
            taken.push_back(std::move(missed));
        if (place.next != mark->first)
            continue;
        taken.insert(taken.end(), mark->events.begin(), mark->events.end());
        place.next += mark->events.size();
    }
    std::sort(taken.begin(), taken.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
    return taken;
}

std::vector<std::pair<Size, Results>> EventFeed::take_rest() {
    std::vector<std::pair<Size, Results>> rest;
    for (Place& place : places_) {
        const auto log = place.log.lock();
        if (!log || place.next == log->end())
            continue;
        EventLog::Scene scene = log->scene();
        Results& results = rest.emplace_back(scene.size, Results()).second;
        results.zones = std::move(scene.zones);
        results.events = catch_up(place, *log, log->end());
    }
    return rest;
}

uint64_t EventFeed::take_lost() {
    return std::exchange(lost_, 0);
}

} // namespace npu
