#pragma once

#include <condition_variable>
#include <thread>

#include "appliance/common/log.h"
#include "appliance/connection.h"
#include "appliance/trial.h"

namespace npu::appliance {

/// Keeps one pipeline playing. It has a thread of its own, because closing a connection can take
/// seconds, and must not hold up the other pipelines.
class Supervisor {
public:
    enum class State {
        Starting, ///< Its first connection has come to nothing yet.
        Flowing,
        Waiting, ///< For the source.
        Failed,  ///< It tries again, unless it reads a file.
        Finished,
    };

    struct Report {
        State state = State::Starting;
        std::string status;
        std::optional<Error> failure; ///< Of Failed.
        std::string sequel;           ///< What follows from the failure, as a sentence.
        bool is_failure_new = false;
        bool has_model_failed = false;
        /// It has given results, or waited with no model hung, since forget_health().
        bool is_healthy = false;
    };

    Supervisor(std::shared_ptr<const Setup> setup, const std::string& state_directory);
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;
    ~Supervisor();

    const std::string& name() const { return view_->name(); }
    const std::shared_ptr<CameraView>& view() const { return view_; }

    /// A setup that changes nothing leaves the pipeline playing.
    void propose(std::shared_ptr<const Setup> setup);
    Report take_report();
    void forget_health();

    void ask_to_stop();
    /// Returns when all is closed and stored, with what kept the recordings from closing.
    std::optional<Error> wait_for_stop();

private:
    static constexpr std::chrono::milliseconds kFirstDelay{500};
    static constexpr std::chrono::milliseconds kLongestDelay{16'000};

    void run();
    bool wait_for_orders();
    void step();
    void take_saved_zones();
    void update_view();
    std::optional<Ending> play();
    void note_progress();
    void conclude(const Ending& ending);
    void tell_of_fallback();
    void fail(const Ending& ending);
    std::string pause();
    void start_over();
    void disconnect();
    void set_state(State state, const std::string& status);
    void update_report();
    Error error_for(const Ending& ending) const;
    std::string labelled(const std::string& text) const;
    void say(Priority priority, const std::string& text) const;

    const std::shared_ptr<CameraView> view_;

    // The thread's own.
    Trial trial_;
    std::optional<Belongings> belongings_;
    std::optional<Connection> connection_;
    bool has_results_ = false; ///< Of this connection.
    bool is_source_endless_ = true;
    std::chrono::milliseconds delay_ = kFirstDelay;
    Clock::time_point next_connection_;
    Clock::time_point last_healthy_ = Clock::now();
    Clock::time_point next_rates_;
    std::optional<Error> stop_failure_;

    std::mutex mutex_; ///< Guards the members below.
    std::condition_variable ordered_;
    std::shared_ptr<const Setup> proposed_;
    bool must_stop_ = false;
    Report report_;

    std::thread thread_;
};

} // namespace npu::appliance
