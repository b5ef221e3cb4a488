#include "appliance/belongings.h"

#include <algorithm>
#include <utility>

#include "appliance/common/log.h"
#include "base/loan.h"

namespace npu::appliance {

namespace {

/// What a power cut may cost, against the wear of a memory card.
constexpr std::chrono::seconds kSyncPeriod{10};

std::string path_in(const std::string& folder, const PipelineConfig& config, const char* what) {
    return concat(folder, '/', escaped(config.name), '.', what);
}

/// The lines wait, and the next connection reports the failure if it lasts.
template <typename Write>
void try_writing(Write write) {
    try {
        write();
    } catch (const Error&) {
        return;
    }
}

} // namespace

Belongings::Belongings(const PipelineConfig& config, const std::string& state_directory,
                       std::shared_ptr<CameraView> view)
    : log_prefix_(config.log_prefix), counts_(path_in(state_directory, config, "counts")),
      couriers_(path_in(state_directory, config, "mqtt"), log_prefix_),
      observer_(std::move(view), path_in(state_directory, config, "history")),
      home_assistant_(path_in(state_directory, config, "discovery"), log_prefix_) {}

Belongings::~Belongings() {
    observer_.catch_up();
    look_after();
    for (const auto& file : files_)
        tell_of_held_lines(*file);
}

void Belongings::tell_of_held_lines(const ResultsFile& file) const {
    if (file.held() > 0)
        log(Priority::Error,
            concat(log_prefix_, file.held(), " lines could not be written to ", file.path(), "."));
}

std::shared_ptr<ResultsFile>
Belongings::file_for(const PublisherSetup& wanted,
                     std::vector<std::shared_ptr<ResultsFile>>& earlier) {
    const auto kept = std::find_if(earlier.begin(), earlier.end(), [&](const auto& file) {
        return file->path() == wanted.location;
    });
    if (kept == earlier.end()) {
        files_.push_back(
            std::make_shared<ResultsFile>(wanted.location, true, ResultsFile::OnFullDisk::Warn));
    } else {
        files_.push_back(*kept);
        earlier.erase(kept);
    }
    files_.back()->set_rotation(wanted.rotation);
    return files_.back();
}

void Belongings::adopt(std::shared_ptr<const Setup> setup) {
    if (setup == setup_)
        return;
    settle_events();
    setup_ = std::move(setup);
    const auto earlier_tallies = std::exchange(tallies_, counts_.tallies_for(setup_->zone_files));

    std::vector<MqttPublisher::Settings> destinations;
    for (const PublisherSetup& wanted : setup_->publishers) {
        if (wanted.mqtt)
            destinations.push_back(*wanted.mqtt);
    }
    couriers_.change_to(destinations);
    observer_.adopt(*setup_, tallies_);
    const MqttPublisher::Settings* broker = setup_->first_broker();
    home_assistant_.adopt(*setup_, broker ? couriers_.publisher_for(*broker) : nullptr);

    auto earlier_files = std::exchange(files_, {});
    publishers_.clear();
    for (const PublisherSetup& wanted : setup_->publishers) {
        Publisher::Parts parts{wanted.masks, wanted.events_only, setup_->config.name};
        if (!wanted.location.empty())
            parts.file = file_for(wanted, earlier_files);
        if (wanted.mqtt)
            parts.mqtt = couriers_.publisher_for(*wanted.mqtt);
        Publisher& publisher = *publishers_.emplace_back(std::make_shared<Publisher>(parts));
        for (const size_t zones : wanted.zones) {
            // Events that wait for room on the disk are published, but not yet settled.
            const auto& tally = tallies_[zones];
            const bool is_published =
                std::count(earlier_tallies.begin(), earlier_tallies.end(), tally) > 0;
            publisher.follow(tally->log(), is_published ? tally->log()->end() : tally->settled());
        }
    }
    for (const auto& file : earlier_files)
        tell_of_held_lines(*file);
    // Those who were inside when the last run was killed.
    see_everyone_out();
}

void Belongings::change_zones(const std::shared_ptr<const ZoneFile>& file) {
    if (!setup_)
        return;
    setup_ = setup_->with_zones(file);
    for (size_t index = 0; index < tallies_.size(); ++index) {
        if (setup_->zone_files[index] == file)
            tallies_[index]->change_zones(*file);
    }
    observer_.adopt(*setup_, tallies_);
}

void Belongings::set_camera_online(bool is_online) {
    couriers_.set_camera_online(is_online);
    observer_.view().change([&](auto& facts, auto&) { facts.is_camera_online = is_online; });
}

void Belongings::lend_to(GstElement* pipeline, const std::vector<Station>& stations) {
    observer_.attach_to(stations);
    auto model = setup_->models.begin();
    for (const auto& infer : app::elements_in(pipeline, "npuinfer"))
        gst::lend(infer.get(), *model++);

    size_t zones = 0;
    auto publisher = publishers_.begin();
    for (const Station& station : stations) {
        GstElement* element = station.element.get();
        if (app::factory_of(element) == "npuzones") {
            gst::lend(element, setup_->zone_files[zones]);
            gst::lend(element, tallies_[zones++]);
        } else if (app::factory_of(element) == "npupublish") {
            gst::lend(element, *publisher++);
        }
    }
}

void Belongings::see_everyone_out() {
    for (const auto& tally : tallies_)
        tally->end_stream();
    for (const auto& publisher : publishers_)
        try_writing([&] { publisher->publish_rest(true, LineFile::never_waits); });
    observer_.catch_up();
}

void Belongings::settle_events() {
    std::vector<uint64_t> written;
    written.reserve(tallies_.size());
    for (const auto& tally : tallies_)
        written.push_back(tally->log()->end());
    for (size_t index = 0; index < publishers_.size(); ++index) {
        for (const size_t zones : setup_->publishers[index].zones)
            written[zones] =
                std::min(written[zones], publishers_[index]->written_of(*tallies_[zones]->log()));
    }
    for (size_t zones = 0; zones < tallies_.size(); ++zones)
        tallies_[zones]->settle(written[zones]);
}

void Belongings::look_after() {
    for (const auto& publisher : publishers_) {
        try_writing([&] {
            for (const std::string& warning : publisher->look_after())
                log(Priority::Warning, log_prefix_ + warning);
        });
    }
    settle_events();
    couriers_.store_drops();
    observer_.look_after(couriers_.dropped());
    home_assistant_.look_after(observer_);
    if (std::chrono::steady_clock::now() < next_sync_)
        return;
    counts_.sync();
    couriers_.sync();
    next_sync_ = std::chrono::steady_clock::now() + kSyncPeriod;
}

} // namespace npu::appliance
