#pragma once

#include "infer/job.h"
#include "infer/time_source.h"

namespace npu {

/// Guards the queue and the inferences of one stream, and wakes those who wait for them.
struct StreamMonitor {
    std::mutex mutex;
    std::condition_variable changed;
};

/// One frame on its way through a model.
struct Inference {
    using Clock = TimeSource::Clock;

    /// Plans a run for each region. With none, it is finished at once.
    Inference(std::shared_ptr<StreamMonitor> monitor, Clock::time_point now, FrameOutputs header,
              std::vector<Region> regions, const Picture& picture, const JobSettings& settings);

    /// These three lock the monitor themselves.
    void finish_part(size_t part, Outputs tensors, Clock::duration run_time, Clock::time_point now);
    void fail(std::exception_ptr cause);
    /// Runs that have not begun are left out, and the requests of the others go back.
    void cancel();

    bool is_finished() const { return unfinished == 0 || failure; }

    const std::shared_ptr<StreamMonitor> monitor;
    const Clock::time_point started;
    std::vector<Job::Plan> plans; ///< One for each part. They never change.
    std::atomic<bool> is_cancelled{false};

    FrameOutputs outputs;
    std::exception_ptr failure;
    size_t unfinished = 0;
    Clock::time_point finished = started;
};

/// The stream's claim to an inference, which it cancels when it ends. That locks the monitor.
class Ticket {
public:
    Ticket() = default;
    explicit Ticket(std::shared_ptr<Inference> inference) : inference_(std::move(inference)) {}
    Ticket(Ticket&&) noexcept = default;
    Ticket& operator=(Ticket&& other) noexcept {
        inference_.swap(other.inference_);
        return *this;
    }
    ~Ticket() {
        if (inference_)
            inference_->cancel();
    }

    explicit operator bool() const { return inference_ != nullptr; }
    Inference* operator->() const { return inference_.get(); }
    const std::shared_ptr<Inference>& shared() const { return inference_; }

private:
    std::shared_ptr<Inference> inference_;
};

} // namespace npu
