#pragma once

#include "infer/dispatcher.h"

namespace npu {

/// Decides when a stream's frames run, and which frame carries their outputs.
/// The pushing thread calls all but deliver(), and none is called with the monitor locked.
class Schedule {
public:
    struct Arrival {
        const std::shared_ptr<Lane>& lane;
        const Picture& picture;
        std::optional<Job::Filled> filled;
        bool is_due;
        /// Begins the frame's inference, with runs or without any.
        std::function<Ticket(bool inferred)> plan;
        /// Gives a picture that stays readable after the frame has been handed on.
        const std::function<std::shared_ptr<const Picture>()>& retain;
    };

    virtual ~Schedule() = default;

    /// How many frames may wait in the queue. Any thread may ask, also with the monitor locked.
    virtual int queue_size(const Stage& stage) const = 0;
    /// How many more it may keep for itself.
    virtual int frames_retained() const { return 0; }
    virtual bool runs_every_frame() const { return false; }

    /// What the frame must wait for. Empty if the lane was interrupted.
    virtual Ticket admit(Arrival arrival) = 0;
    /// For the popping thread: an inference that leaves with this frame in place of its own.
    virtual Ticket deliver(uint64_t /*frame_number*/) { return {}; }

    /// For a change of model. What has been started no longer counts, even if it never ends.
    virtual void retire() {}
    /// The lanes must be interrupted.
    virtual void cancel() {}
};

/// Each frame waits for its own outputs.
class InOrderSchedule : public Schedule {
public:
    explicit InOrderSchedule(int interval) : interval_(interval) {}

    int queue_size(const Stage& stage) const override {
        return stage.requests * stage.description->signature.batch +
               std::min(interval_ - 1, kMaxSkippedFramesHeld);
    }

    bool runs_every_frame() const override { return interval_ == 1; }

    Ticket admit(Arrival arrival) override {
        Ticket ticket = arrival.plan(arrival.is_due);
        const bool is_fed =
            arrival.lane->feed(ticket.shared(), arrival.picture, std::move(arrival.filled));
        return is_fed ? std::move(ticket) : Ticket();
    }

private:
    /// Each is one more buffer in a camera's pool.
    static constexpr int kMaxSkippedFramesHeld = 8;

    int interval_;
};

} // namespace npu
