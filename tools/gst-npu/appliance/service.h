#pragma once

#include <future>
#include <list>

#include "appliance/loaded_config.h"
#include "appliance/serve/servers.h"
#include "appliance/supervisor.h"

namespace npu::appliance {

/// Runs the pipelines of a config, and tells the service manager how they do.
/// A mistake in the config is thrown as an Error of the kind Settings.
class Service {
public:
    /// Returns when the models have loaded. `read` gives the config that messages call `path`.
    Service(std::string path, std::function<Config()> read);
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service();

    /// To be called several times a second. False when every stream has come to its proper end.
    /// Throws when no pipeline is left that a restart would disturb.
    bool step();
    /// Loads the config again while the old one plays on, and changes over in a later step.
    void reload() { wants_reload_ = true; }
    void stop();

    /// Empty if there is no page.
    std::string page_url() const { return servers_ ? servers_->page_url() : ""; }

private:
    void follow_reload();
    void change_to(const LoadedConfig& config);
    void listen(const Access& access);
    void show_cameras();
    void tell_status(const std::vector<Supervisor::Report>& reports);

    const std::string path_;
    const std::function<Config()> read_;
    std::string state_directory_;
    std::optional<StateLock> state_lock_;
    std::list<Supervisor> supervisors_;
    std::optional<Servers> servers_;

    std::future<LoadedConfig> loading_;
    bool wants_reload_ = false;
    Clock::time_point next_status_;
};

} // namespace npu::appliance
