#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "npu/results.h"

namespace npu {

/// The latest events of one element. Each frame carries a mark in it, from which a publisher gets
/// the events of the frames that were dropped on the way. Any thread may call it.
class EventLog : public std::enable_shared_from_this<EventLog> {
public:
    static constexpr size_t kCapacity = 4096;

    /// What is published with events that no frame has brought.
    struct Scene {
        Size size;
        std::vector<Zone> zones;
    };

    /// Gives each event of a frame that has no id one, keeps those, and marks the frame. Returns
    /// whether there were any.
    bool record(Results& results, Size size);
    /// Keeps events that belong to no frame. Those that have an id keep it.
    void record(std::vector<Event> events, Scene scene);

    /// Replaces the kept event of that id, for a publisher that its frame does not reach.
    void amend(const Event& named) const;

    /// How many there have been. Positions count from 0.
    uint64_t end() const;
    /// Those from `first` to before `end` that are still kept.
    std::vector<Event> between(uint64_t first, uint64_t end) const;
    Scene scene() const;

private:
    void keep(Event& event);

    mutable std::mutex mutex_;
    mutable std::deque<Event> events_;
    uint64_t end_ = 0;
    Scene scene_;
};

struct EventMark {
    std::shared_ptr<const EventLog> log;
    uint64_t first = 0;        ///< The position of the frame's own events.
    std::vector<Event> events; ///< A long queue may hold the frame until the log has lost them.
};

/// Puts `named` in the place of the events with their ids: in the frame, its marks and their logs.
void name_files(Results& results, const std::vector<Event>& named);

/// One publisher's place in the logs that its frames come from, so that it takes each event once.
class EventFeed {
public:
    /// A log that is first seen on a frame is followed from its beginning.
    void follow(const std::shared_ptr<const EventLog>& log, uint64_t position);
    uint64_t position_in(const EventLog& log) const;

    /// The events up to this frame that have not been taken, oldest first.
    std::vector<Event> take_up_to(const Results& results);
    /// For the end of a stream: zones and events of each log that has more.
    std::vector<std::pair<Size, Results>> take_rest();
    /// How many were no longer kept when their turn came, since the last call.
    uint64_t take_lost();

private:
    struct Place {
        std::weak_ptr<const EventLog> log;
        uint64_t next = 0;
    };

    Place& place_in(const std::shared_ptr<const EventLog>& log);
    std::vector<Event> catch_up(Place& place, const EventLog& log, uint64_t end);

    std::vector<Place> places_;
    uint64_t lost_ = 0;
};

} // namespace npu
