#pragma once

#include <mutex>

#include "publish/json_line.h"
#include "publish/mqtt_publisher.h"
#include "publish/results_file.h"
#include "results/event_log.h"

namespace npu {

/// Turns frames into lines for a file and a broker, with each event in exactly one of them.
/// Any thread may call it.
class Publisher {
public:
    using KeepsWaiting = LineFile::KeepsWaiting;

    struct Parts {
        bool masks = false;
        bool events_only = false;
        std::string pipeline{};
        std::shared_ptr<ResultsFile> file{};
        std::shared_ptr<MqttPublisher> mqtt{};
        std::shared_ptr<EventFeed> feed = std::make_shared<EventFeed>();
    };

    explicit Publisher(Parts parts) : parts_(std::move(parts)) {}

    bool has_destination() const { return parts_.file || parts_.mqtt; }

    /// Throws if the file cannot be written.
    void open();
    /// Returns the line, unless the frame needs none.
    std::optional<std::string> publish(FrameRecord frame, bool is_live,
                                       const KeepsWaiting& keeps_waiting);
    /// For the end of a stream: returns the lines of the events that no frame has brought.
    std::vector<std::string> publish_rest(bool is_live, const KeepsWaiting& keeps_waiting);
    /// Gives the broker a moment to take what waits.
    void drain();

    /// Goes on from `position`, or after the last event from there that the file already has.
    void follow(const std::shared_ptr<const EventLog>& log, uint64_t position);
    /// The position up to which the log's events are in the file. Zero if it cannot say now.
    uint64_t written_of(const EventLog& log);

    /// Tries lines that wait for room again, and returns what has gone wrong since the last call.
    /// It leaves a publisher alone that is busy, perhaps with a stalled pipe.
    std::vector<std::string> look_after();

private:
    std::string send(FrameRecord frame, bool is_live, const KeepsWaiting& keeps_waiting);

    const Parts parts_;
    std::mutex mutex_;
    uint64_t next_frame_ = 0;
};

} // namespace npu
