#include "appliance/service.h"

#include <algorithm>
#include <utility>

#include "appliance/service_manager.h"
#include "base/text.h"

namespace npu::appliance {

namespace {

using namespace std::chrono_literals;
using Reports = std::vector<Supervisor::Report>;
using State = Supervisor::State;

size_t count_of(const Reports& reports, State state) {
    return std::count_if(reports.begin(), reports.end(),
                         [&](const auto& report) { return report.state == state; });
}

/// The failure that ends the process, if there is one.
const Supervisor::Report* fatal_one_of(const Reports& reports) {
    if (count_of(reports, State::Starting) + count_of(reports, State::Flowing) > 0)
        return nullptr;
    const bool some_wait = count_of(reports, State::Waiting) > 0;
    const Supervisor::Report* fatal = nullptr;
    for (const Supervisor::Report& report : reports) {
        // A mistake forbids a restart, so any other failure comes first.
        if (report.state == State::Failed && (!some_wait || report.has_model_failed) &&
            (!fatal || is_mistake(*fatal->failure)))
            fatal = &report;
    }
    return fatal;
}

bool stores_state(const std::shared_ptr<const Setup>& setup) {
    return !setup->zone_files.empty() || setup->first_broker() || setup->config.is_watched;
}

} // namespace

Service::Service(std::string path, std::function<Config()> read)
    : path_(std::move(path)), read_(std::move(read)) {
    const LoadedConfig config(read_(), path_);
    state_directory_ = config.state_directory;
    log(Priority::Info, concat("Loaded ", path_, "."));
    change_to(config);
    tell_service_manager("READY=1");
}

/// All at once, or the times that they take would add up.
Service::~Service() {
    for (Supervisor& supervisor : supervisors_)
        supervisor.ask_to_stop();
}

bool Service::step() {
    follow_reload();
    if (servers_)
        servers_->look_after();
    Reports reports;
    for (Supervisor& supervisor : supervisors_)
        reports.push_back(supervisor.take_report());

    const Supervisor::Report* fatal = fatal_one_of(reports);
    for (const Supervisor::Report& report : reports) {
        if (report.is_failure_new && &report != fatal)
            log(Priority::Error, report.failure->what() + report.sequel);
    }
    if (fatal)
        throw Error(*fatal->failure);
    tell_status(reports);
    return count_of(reports, State::Finished) < reports.size();
}

void Service::stop() {
    tell_service_manager("STOPPING=1");
    for (Supervisor& supervisor : supervisors_)
        supervisor.ask_to_stop();
    std::vector<std::string> failures;
    for (Supervisor& supervisor : supervisors_) {
        if (const auto failure = supervisor.wait_for_stop())
            failures.emplace_back(failure->what());
    }
    if (!failures.empty())
        throw Error(Error::Kind::Runtime, join(failures, " "));
    log(Priority::Info, "Stopped.");
}

void Service::follow_reload() {
    if (!loading_.valid() && std::exchange(wants_reload_, false)) {
        tell_service_manager("RELOADING=1");
        loading_ = std::async(std::launch::async, [this] { return LoadedConfig(read_(), path_); });
    }
    if (!loading_.valid() || loading_.wait_for(0s) != std::future_status::ready)
        return;
    try {
        change_to(loading_.get());
        log(Priority::Info, concat("Reloaded ", path_, "."));
    } catch (const std::exception& error) {
        log(Priority::Error, concat(error.what(), " The old config keeps running."));
    }
    tell_service_manager("READY=1");
}

void Service::change_to(const LoadedConfig& config) {
    const auto& setups = config.setups;
    if (config.state_directory != state_directory_)
        throw Error(Error::Kind::Settings, "state-directory in [gst-npu] of ", path_,
                    " has changed. Stop the service, move the folder, and start it.");
    if (!state_lock_ && std::any_of(setups.begin(), setups.end(), stores_state))
        state_lock_.emplace(state_directory_);
    listen(config.access);

    // Those that go are gone before the others start, which may take over their cameras.
    const auto goes = [&](const Supervisor& supervisor) {
        return std::none_of(setups.begin(), setups.end(), [&](const auto& setup) {
            return setup->config.name == supervisor.name();
        });
    };
    for (Supervisor& supervisor : supervisors_) {
        if (goes(supervisor))
            supervisor.ask_to_stop();
    }
    supervisors_.remove_if(goes);

    for (const auto& setup : setups) {
        const auto known =
            std::find_if(supervisors_.begin(), supervisors_.end(),
                         [&](const auto& other) { return other.name() == setup->config.name; });
        if (known == supervisors_.end())
            supervisors_.emplace_back(setup, state_directory_);
        else
            known->propose(setup);
    }
    show_cameras();
}

void Service::listen(const Access& access) {
    const Access earlier = servers_ ? servers_->access() : Access();
    if (servers_ && access == earlier)
        return;
    try {
        servers_.emplace(access);
    } catch (const Error&) {
        servers_.emplace(earlier);
        show_cameras();
        throw;
    }
}

void Service::show_cameras() {
    CameraViews cameras;
    for (const Supervisor& supervisor : supervisors_)
        cameras.push_back(supervisor.view());
    servers_->show(cameras);
}

void Service::tell_status(const Reports& reports) {
    if (Clock::now() < next_status_)
        return;
    next_status_ = Clock::now() + 1s;

    const bool is_healthy = std::all_of(reports.begin(), reports.end(),
                                        [](const auto& report) { return report.is_healthy; });
    std::vector<std::string> statuses;
    auto report = reports.begin();
    for (Supervisor& supervisor : supervisors_) {
        statuses.push_back((report++)->status);
        if (is_healthy)
            supervisor.forget_health();
    }
    // systemd ignores a longer message, and the watchdog's food with it.
    constexpr size_t kMostBytes = 3000;
    const std::string status = join(statuses, " | ").substr(0, kMostBytes);
    const GlibString whole_letters(g_utf8_make_valid(status.c_str(), -1));
    tell_service_manager(concat("STATUS=", whole_letters.get(), is_healthy ? "\nWATCHDOG=1" : ""));
}

} // namespace npu::appliance
