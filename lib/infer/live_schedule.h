#pragma once

#include <list>

#include "infer/schedule.h"

namespace npu {

/// No frame waits. One runs when the model has room, and its outputs ride a later frame.
class LiveSchedule : public Schedule {
public:
    explicit LiveSchedule(std::shared_ptr<StreamMonitor> monitor) : monitor_(std::move(monitor)) {}

    int queue_size(const Stage& /*stage*/) const override { return 1; }
    /// The one whose regions are still being cut.
    int frames_retained() const override { return 1; }

    Ticket admit(Arrival arrival) override;
    /// The newest that has finished for this frame or an earlier one.
    Ticket deliver(uint64_t frame_number) override;
    void retire() override;
    void cancel() override;

private:
    struct Started {
        Ticket inference;
        std::shared_ptr<Lane> lane; ///< Keeps a replaced model running until then.
    };

    /// A slot, if a frame could start now without making later ones staler than they need be.
    std::optional<Slot> try_slot(Lane& lane);
    void start(const Arrival& arrival, Ticket ticket, Slot slot);
    void feed_in_background(const Arrival& arrival, std::shared_ptr<Inference> inference,
                            Slot slot);

    std::shared_ptr<StreamMonitor> monitor_;
    std::list<Started> started_; ///< Guarded by the monitor, like the next.
    std::list<Started> retired_;
    /// Shared with the feeder, which may be left behind.
    std::shared_ptr<std::atomic<bool>> is_feeding_;
    std::optional<WorkerThreads> feeder_;
};

} // namespace npu
