#include "appliance/supervisor.h"

#include <algorithm>
#include <utility>

namespace npu::appliance {

namespace {

using namespace std::chrono_literals;
using Cause = Ending::Cause;

constexpr auto kNever = Clock::time_point::max();
constexpr const char* kWaiting = "Waiting for the source. ";

} // namespace

Supervisor::Supervisor(std::shared_ptr<const Setup> setup, const std::string& state_directory)
    : view_(std::make_shared<CameraView>(setup->config.name)), trial_(std::move(setup)) {
    belongings_.emplace(trial_.current()->config, state_directory, view_);
    set_state(State::Starting, concat(kWaiting, "Nothing has arrived yet."));
    thread_ = std::thread(&Supervisor::run, this);
}

Supervisor::~Supervisor() {
    ask_to_stop();
    wait_for_stop();
}

void Supervisor::propose(std::shared_ptr<const Setup> setup) {
    const std::lock_guard lock(mutex_);
    proposed_ = std::move(setup);
    ordered_.notify_one();
}

Supervisor::Report Supervisor::take_report() {
    const std::lock_guard lock(mutex_);
    Report report = report_;
    report_.is_failure_new = false;
    return report;
}

void Supervisor::forget_health() {
    const std::lock_guard lock(mutex_);
    report_.is_healthy = false;
}

void Supervisor::ask_to_stop() {
    const std::lock_guard lock(mutex_);
    must_stop_ = true;
    ordered_.notify_one();
}

std::optional<Error> Supervisor::wait_for_stop() {
    if (thread_.joinable())
        thread_.join();
    return stop_failure_;
}

void Supervisor::run() {
    do
        step();
    while (wait_for_orders());

    if (connection_) {
        if (const Ending ending = connection_->stop();
            ending.cause != Cause::Finished && !ending.is_about_source())
            stop_failure_ = error_for({Cause::Failure, ending.message});
        disconnect();
    }
    belongings_.reset();
}

/// Returns whether to go on.
bool Supervisor::wait_for_orders() {
    std::unique_lock lock(mutex_);
    ordered_.wait_for(lock, 100ms, [&] { return must_stop_ || proposed_; });
    if (must_stop_)
        return false;
    auto setup = std::exchange(proposed_, nullptr);
    const bool has_failed = report_.state == State::Failed;
    lock.unlock();
    if (setup && (trial_.propose(std::move(setup), has_results_) || has_failed))
        start_over();
    return true;
}

void Supervisor::step() {
    take_saved_zones();
    const auto ending = play();
    if (connection_)
        note_progress();
    // Results may have called for another setup, and so for another connection.
    if (ending && next_connection_ != Clock::time_point())
        conclude(*ending);
    belongings_->look_after();
    update_report();
    update_view();
}

void Supervisor::take_saved_zones() {
    const auto take = [](auto& facts, auto&) { return std::exchange(facts.saved_zones, {}); };
    for (const auto& file : view_->change(take)) {
        trial_.change_zones(file);
        try {
            belongings_->change_zones(file);
        } catch (const Error& error) {
            say(Priority::Error, error.what());
        }
    }
}

void Supervisor::update_view() {
    constexpr const char* kNames[] = {"starting", "flowing", "waiting", "failed", "finished"};
    const std::lock_guard lock(mutex_);
    view_->change([&](CameraView::Facts& facts, auto&) {
        facts.state = kNames[static_cast<int>(report_.state)];
        facts.status = report_.status;
    });
}

std::optional<Ending> Supervisor::play() {
    try {
        if (!connection_ && Clock::now() >= next_connection_) {
            next_connection_ = kNever;
            belongings_->adopt(trial_.current());
            connection_.emplace(trial_.current()->config, *belongings_);
            is_source_endless_ = connection_->is_endless();
        }
        return connection_ ? connection_->poll() : std::nullopt;
    } catch (const std::exception& error) {
        return Ending{Cause::Failure, error.what()};
    }
}

void Supervisor::note_progress() {
    belongings_->set_camera_online(!connection_->is_waiting());
    if (has_results_ || !connection_->has_progressed())
        return;
    const Trial::Next next = trial_.note_results();
    if (next == Trial::Next::Other)
        return start_over();
    if (next == Trial::Next::OldOne)
        tell_of_fallback();
    has_results_ = true;
    delay_ = kFirstDelay;
    say(Priority::Info, "Results are flowing.");
    const std::lock_guard lock(mutex_);
    report_.state = State::Flowing;
}

void Supervisor::conclude(const Ending& ending) {
    if (ending.cause == Cause::Finished && trial_.current()->config.repeats && has_results_)
        return start_over();
    if (ending.cause == Cause::Finished) {
        // Nobody has left: the stream is over, not lost.
        connection_.reset();
        has_results_ = false;
        belongings_->set_camera_online(false);
        view_->live().clear();
        say(Priority::Info, "The stream has come to its end.");
        return set_state(State::Finished, "The stream has come to its end.");
    }
    disconnect();
    view_->change([](auto& facts, auto&) { ++facts.figures.reconnects; });
    const Trial::Next next = trial_.note_ending(ending);
    if (next == Trial::Next::OldOne) {
        tell_of_fallback();
        start_over();
    } else if (next == Trial::Next::Other) {
        say(Priority::Warning, ending.message + " Trying the old config.");
        next_connection_ = {};
    } else if (ending.is_about_source() ||
               (ending.cause == Cause::WriteFailure && trial_.is_proven() && is_source_endless_)) {
        // A new process would find the disk as full.
        const bool is_lost = ending.is_about_source();
        say(is_lost ? Priority::Warning : Priority::Error, ending.message + pause());
        set_state(State::Waiting, concat(is_lost ? kWaiting : "", ending.message));
    } else {
        fail(ending);
    }
}

void Supervisor::tell_of_fallback() {
    say(Priority::Error, trial_.why_given_up().message + " The old config runs again.");
}

void Supervisor::fail(const Ending& ending) {
    const std::lock_guard lock(mutex_);
    report_.state = State::Failed;
    report_.status = labelled("Failed. " + ending.message);
    report_.failure = error_for(ending);
    report_.sequel = is_source_endless_ ? pause() : "";
    report_.is_failure_new = true;
    report_.has_model_failed = ending.cause == Cause::ModelFailure;
}

Error Supervisor::error_for(const Ending& ending) const {
    const PipelineConfig& config = trial_.current()->config;
    // What has worked once may work again after a restart.
    if (ending.cause == Cause::Mistake && !trial_.is_proven())
        return config.blame(ending.message);
    return {Error::Kind::Runtime, config.log_prefix, ending.message};
}

/// Returns a sentence that says for how long.
std::string Supervisor::pause() {
    next_connection_ = Clock::now() + delay_;
    return concat(" Trying again in ",
                  std::exchange(delay_, std::min(2 * delay_, kLongestDelay)) / 1.0s, " s.");
}

void Supervisor::start_over() {
    disconnect();
    delay_ = kFirstDelay;
    next_connection_ = {};
    set_state(State::Starting, concat(kWaiting, "Nothing has arrived yet."));
}

void Supervisor::disconnect() {
    belongings_->set_camera_online(false);
    connection_.reset();
    has_results_ = false;
    belongings_->see_everyone_out();
}

void Supervisor::set_state(State state, const std::string& status) {
    const std::lock_guard lock(mutex_);
    report_.state = state;
    report_.status = labelled(status);
}

void Supervisor::update_report() {
    const bool is_waiting = !connection_ || connection_->is_waiting();
    // A hung model that holds all of a camera's buffers makes it look lost. Nor do results show a
    // hung model that looks inside objects, because it may rightly have none.
    const auto& models = trial_.current()->models;
    const bool is_healthy = (is_waiting || connection_->has_progressed()) &&
                            std::none_of(models.begin(), models.end(), [&](const auto& model) {
                                return model->has_run_from_before(last_healthy_);
                            });
    if (is_healthy)
        last_healthy_ = Clock::now();
    if (is_healthy && has_results_)
        connection_->reset_progress();

    const std::lock_guard lock(mutex_);
    report_.is_healthy |= is_healthy;
    if (!connection_ || Clock::now() < next_rates_)
        return;
    next_rates_ = Clock::now() + 1s;
    if (const std::string rates = connection_->take_rates(); !is_waiting)
        report_.status = labelled(rates);
}

std::string Supervisor::labelled(const std::string& text) const {
    return redacted(trial_.current()->config.log_prefix + text);
}

void Supervisor::say(Priority priority, const std::string& text) const {
    log(priority, trial_.current()->config.log_prefix + text);
}

} // namespace npu::appliance
