#pragma once

#include <functional>

#include "results/event_log.h"
#include "track/zone_counter.h"

namespace npu {

/// The counts and events of one npuzones, which go on from one stream to the next.
/// Any thread may call it.
class Tally {
public:
    /// All that another process needs to go on from here.
    struct Snapshot {
        EventLog::Scene scene;
        std::vector<Zone> retired;    ///< Counts of zones that the file no longer has.
        std::vector<Event> unsettled; ///< Counted, and perhaps not published yet.
        std::vector<Event> leaves;    ///< What those inside get if their stream ends now.
    };
    /// Called before a frame with events goes on, so that no event is published and not counted.
    using Store = std::function<void(const Snapshot&)>;

    Tally() = default;
    Tally(Snapshot earlier, Store store);

    void begin_stream(ZoneFile file, std::chrono::nanoseconds max_age);
    void count(Results& results, const FrameStamp& frame);
    void cut();
    /// Those inside an area leave it. No frame has their events, but the log does.
    void end_stream();

    /// Throws what change_zones() would.
    void expect_fit(const ZoneFile& file) const;
    /// From the next frame of this stream on. Those inside an area that goes leave it.
    void change_zones(ZoneFile file);

    /// The events before this position of the log have been published.
    void settle(uint64_t position);
    uint64_t settled() const;

    std::shared_ptr<const EventLog> log() const { return log_; }
    /// How many of the file's zones it has counts for.
    int count_known(const ZoneFile& file) const;
    /// The file's zones with their counts, also between streams.
    std::vector<Zone> counts_for(const ZoneFile& file) const;
    /// Of the latest frames. Empty if there have been none.
    Size frame_size() const;

private:
    void take_counts(const ZoneCounter& counter);
    void store();

    const std::shared_ptr<EventLog> log_ = std::make_shared<EventLog>();
    const Store store_;

    mutable std::mutex mutex_;
    std::optional<ZoneCounter> counter_;
    Snapshot kept_;
    uint64_t settled_ = 0;
};

} // namespace npu
