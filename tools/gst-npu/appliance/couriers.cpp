#include "appliance/couriers.h"

#include <algorithm>
#include <utility>

#include "appliance/common/log.h"
#include "npu/concat.h"

namespace npu::appliance {

namespace {

template <typename Condition>
void drop_from(Backlogs& backlogs, Condition is_dropped) {
    for (auto& [destination, backlog] : backlogs) {
        auto& messages = backlog.messages;
        const auto kept_end = std::remove_if(messages.begin(), messages.end(), is_dropped);
        backlog.dropped += messages.end() - kept_end;
        messages.erase(kept_end, messages.end());
    }
}

size_t messages_in(const Backlogs& backlogs) {
    size_t count = 0;
    for (const auto& [destination, backlog] : backlogs)
        count += backlog.messages.size();
    return count;
}

} // namespace

Couriers::Couriers(std::string path, std::string log_prefix)
    : path_(std::move(path)), log_prefix_(std::move(log_prefix)) {
    if (StateFile::exists(path_))
        idle_ = backlogs_from(file_.emplace(path_).take_earlier_text());
}

Couriers::~Couriers() {
    for (const auto& [destination, running] : running_)
        idle_[destination] = running.publisher->finish();
    if (file_)
        store_backlogs();
}

void Couriers::store_backlogs() {
    const size_t waiting = messages_in(idle_);
    // On a full disk, less may still fit.
    if (!file_->write(to_text(idle_))) {
        drop_from(idle_, [](const Outbox::Message& message) { return !message.has_events; });
        if (!file_->write(to_text(idle_))) {
            drop_from(idle_, [](const Outbox::Message&) { return true; });
            file_->write(to_text(idle_));
        }
    }
    if (const size_t kept = messages_in(idle_); waiting > 0)
        log(Priority::Warning,
            concat(log_prefix_, "Of ", waiting, " messages that no broker has taken, ", kept,
                   " wait for the next start, and ", waiting - kept, " are dropped."));
}

void Couriers::change_to(const std::vector<MqttPublisher::Settings>& given) {
    std::map<std::string, MqttPublisher::Settings> wanted;
    for (const MqttPublisher::Settings& settings : given) {
        const auto [entry, is_new] = wanted.emplace(settings.destination(), settings);
        if (!is_new)
            entry->second.queue_size += settings.queue_size;
    }
    for (auto& [destination, running] : std::exchange(running_, {})) {
        if (const auto kept = wanted.find(destination);
            kept != wanted.end() && kept->second == running.settings) {
            running_.emplace(destination, std::move(running));
            wanted.erase(kept);
        } else {
            idle_[destination] = running.publisher->finish();
        }
    }
    // Where one takes the place of one, as when an address is corrected, the queue goes with it.
    if (wanted.size() == 1 && idle_.size() == 1)
        idle_ = Backlogs{{wanted.begin()->first, std::move(idle_.begin()->second)}};
    for (const auto& [destination, settings] : wanted)
        start(settings);

    for (auto entry = idle_.begin(); entry != idle_.end();) {
        if (const size_t waiting = entry->second.messages.size(); waiting > 0)
            log(Priority::Warning, concat(log_prefix_, waiting, " messages wait until ",
                                          (entry++)->first, " is in the config again."));
        else
            entry = idle_.erase(entry);
    }
}

void Couriers::start(const MqttPublisher::Settings& settings) {
    if (!file_)
        file_.emplace(path_);
    const std::string destination = settings.destination();
    running_[destination] = {
        settings, std::make_shared<MqttPublisher>(settings, std::move(idle_[destination]))};
    idle_.erase(destination);
    log(Priority::Info, concat(log_prefix_, "Publishing under ", destination, "."));
}

std::shared_ptr<MqttPublisher>
Couriers::publisher_for(const MqttPublisher::Settings& settings) const {
    return running_.at(settings.destination()).publisher;
}

void Couriers::set_camera_online(bool is_online) {
    for (const auto& [destination, running] : running_)
        running.publisher->set_camera_online(is_online);
}

uint64_t Couriers::dropped() const {
    uint64_t count = 0;
    for (const auto& [destination, running] : running_)
        count += running.publisher->dropped();
    return count;
}

void Couriers::store_drops() {
    Backlogs drops;
    for (const auto& [destination, running] : running_)
        drops[destination].dropped = running.publisher->undelivered();
    std::string text = to_text(drops);
    if (!file_ || text == stored_drops_)
        return;
    drops.insert(idle_.begin(), idle_.end());
    if (file_->write(to_text(drops)))
        stored_drops_ = std::move(text);
}

void Couriers::sync() {
    if (file_)
        file_->sync();
}

} // namespace npu::appliance
