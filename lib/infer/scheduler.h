#pragma once

#include <atomic>
#include <deque>

#include "infer/pacer.h"
#include "infer/schedule.h"

namespace npu {

/// Runs the frames of one stream through a model, side by side and in batches, and returns them
/// in order.
///
/// Threads:
/// - One pushes. It plans each frame and fills its slots. Only it calls push(), drain(), cut(),
///   use() and run_partial_batch(), and reset() while nothing pops.
/// - One pops, and starts a batch whose time is up.
/// - The Dispatcher's workers run the requests of all streams, and finish their inferences.
/// - A live stream may have a feeder, which fills slots when that could mean waiting.
/// - Any thread may call interrupt(), lane() and capacity().
///
/// Locks are taken in this order, and none is held while a model runs or a payload is released:
/// 1. the StreamMonitor of one stream;
/// 2. the Dispatcher's, which the streams of one model share;
/// 3. the RequestPool's, or the WorkerThreads'.
/// A Batch's lock for filling is held alone.
class Scheduler {
public:
    using Clock = Inference::Clock;

    /// The caller's own, such as a frame or an event.
    using Payload = std::unique_ptr<void, void (*)(void*)>;

    struct Options {
        std::string name; ///< Of the stage. If empty, the model's file gives it.
        bool live = false;
        int interval = 1;
        Clock::duration batch_timeout{}; ///< A batch that is not full by then runs as it is.
    };

    struct Frame {
        const Job& job;
        const Picture& picture;
        std::shared_ptr<const Results> earlier;
        std::optional<uint64_t> pts_ns;
        bool is_late = false;
        /// Gives the payload, once the picture is no longer read.
        std::function<Payload()> hand_over;
        /// Gives a picture that stays readable after that.
        std::function<std::shared_ptr<const Picture>()> retain;
        Stillness stillness{};
    };

    struct Item {
        Payload payload;
        std::shared_ptr<const FrameOutputs> outputs{}; ///< Null if it is no frame, or failed.
        std::exception_ptr failure{};
        Rect visible{};
        std::optional<Clock::duration> latency{}; ///< How long it waited for the model, if it did.
    };

    Scheduler(std::shared_ptr<Dispatcher> model, Options options);
    ~Scheduler();

    std::shared_ptr<Lane> lane() const;
    /// The most frames that wait inside.
    int capacity() const;

    /// For the pushing thread. Frames that are inside keep their model.
    void use(std::shared_ptr<Dispatcher> model);

    /// Waits for room. This and the other waiting calls return false or nothing when interrupted.
    bool push(const Frame& frame);
    /// Keeps a payload that is no frame in its place.
    bool push(Payload payload);
    void run_partial_batch() { lane_->run_partial_batch(); }
    /// Waits until all has been popped, and the popping thread has come back for more.
    bool drain();
    /// For the pushing thread, after drain(). The next frame begins a new scene.
    void cut();

    std::optional<Item> pop();

    void interrupt();
    /// Ends an interruption, and drops what was left inside.
    void reset();

private:
    struct Entry {
        Payload payload;
        Ticket inference{};
        std::shared_ptr<Lane> lane{}; ///< Keeps a replaced model running until then.
        Rect visible{};
        Clock::time_point queued{};
    };

    Ticket plan(const Frame& frame, bool inferred);
    bool has_room() const { return frames_ < schedule_->queue_size(lane_->stage()); }
    void wait_for_first(std::unique_lock<std::mutex>& lock);
    Item to_item(Entry entry);

    const Options options_;
    const std::shared_ptr<const TimeSource> time_;
    uint64_t frame_number_ = 0;
    std::atomic<uint64_t> first_of_scene_{0};
    Pacer pacer_;
    RegionFinder regions_;

    std::shared_ptr<StreamMonitor> monitor_; ///< Its mutex guards the members below.
    std::shared_ptr<Lane> lane_;
    std::deque<Entry> entries_;
    int frames_ = 0;
    bool popped_item_in_use_ = false;
    bool interrupted_ = false;

    const std::unique_ptr<Schedule> schedule_;
};

} // namespace npu
