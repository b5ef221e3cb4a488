#include "publish/publisher.h"

#include <algorithm>

#include <glib.h>

namespace npu {

namespace {

bool are_same(const std::vector<Event>& a, const std::vector<Event>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Event& x, const Event& y) { return x.id == y.id; });
}

} // namespace

void Publisher::open() {
    const std::lock_guard lock(mutex_);
    if (parts_.file)
        parts_.file->write_held(LineFile::never_waits);
}

std::optional<std::string> Publisher::publish(FrameRecord frame, bool is_live,
                                              const KeepsWaiting& keeps_waiting) {
    const std::lock_guard lock(mutex_);
    next_frame_ = frame.frame + 1;
    std::optional<Results> corrected;
    if (frame.results && !frame.results->event_marks.empty()) {
        std::vector<Event> due = parts_.feed->take_up_to(*frame.results);
        if (!are_same(due, frame.results->events)) {
            corrected.emplace(*frame.results).events = std::move(due);
            frame.results = &*corrected;
        }
    }
    if (!parts_.events_only || (frame.results && !frame.results->events.empty()))
        return send(frame, is_live, keeps_waiting);
    if (parts_.file)
        parts_.file->drop_old_lines();
    return std::nullopt;
}

std::vector<std::string> Publisher::publish_rest(bool is_live, const KeepsWaiting& keeps_waiting) {
    const std::lock_guard lock(mutex_);
    if (parts_.file)
        parts_.file->drop_old_lines();
    std::vector<std::string> lines;
    for (auto& [size, results] : parts_.feed->take_rest()) {
        results.stages.emplace_back().inferred = false;
        lines.push_back(
            send({next_frame_++, std::nullopt, size, &results}, is_live, keeps_waiting));
    }
    return lines;
}

std::string Publisher::send(FrameRecord frame, bool is_live, const KeepsWaiting& keeps_waiting) {
    frame.with_masks = parts_.masks;
    frame.events_only = parts_.events_only;
    frame.pipeline = parts_.pipeline;
    if (is_live || parts_.mqtt || parts_.events_only)
        frame.unix_ms = g_get_real_time() / 1000;

    std::string line = to_json(frame);
    const bool has_events = frame.results && !frame.results->events.empty();
    if (parts_.mqtt)
        parts_.mqtt->publish(parts_.events_only ? "events" : "results", line, has_events);
    if (parts_.file)
        parts_.file->write(line, has_events, keeps_waiting);
    return line;
}

void Publisher::drain() {
    if (parts_.mqtt)
        parts_.mqtt->drain();
}

void Publisher::follow(const std::shared_ptr<const EventLog>& log, uint64_t position) {
    const std::lock_guard lock(mutex_);
    std::vector<Event> unwritten = log->between(position, log->end());
    if (parts_.file && !unwritten.empty()) {
        const std::string text = LineFile::latest_text(parts_.file->path());
        const auto is_written = [&](const Event& event) { return has_event(text, event.id); };
        const auto last = std::find_if(unwritten.rbegin(), unwritten.rend(), is_written);
        unwritten.erase(unwritten.begin(), last.base());
    }
    parts_.feed->follow(log, log->end() - unwritten.size());
}

uint64_t Publisher::written_of(const EventLog& log) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return !lock || (parts_.file && parts_.file->held() > 0) ? 0 : parts_.feed->position_in(log);
}

std::vector<std::string> Publisher::look_after() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock)
        return {};
    std::vector<std::string> warnings;
    if (parts_.file) {
        if (parts_.file->waits_for_room())
            parts_.file->write_held(LineFile::never_waits);
        warnings = parts_.file->take_warnings();
    }
    if (parts_.mqtt) {
        for (std::string& warning : parts_.mqtt->take_warnings())
            warnings.push_back(std::move(warning));
    }
    if (const uint64_t lost = parts_.feed->take_lost())
        warnings.push_back(concat(lost, " events are lost, because no frame came through while ",
                                  "more than ", EventLog::kCapacity, " happened. Put npupublish ",
                                  "before the element that drops frames."));
    return warnings;
}

} // namespace npu
