#pragma once

#include "appliance/config/config.h"
#include "infer/dispatcher.h"
#include "publish/line_file.h"
#include "publish/mqtt_publisher.h"
#include "track/zone_file.h"

namespace npu::appliance {

/// What one npupublish is set to.
struct PublisherSetup {
    std::string location;
    FileRotation rotation;
    bool masks = false;
    bool events_only = false;
    std::optional<MqttPublisher::Settings> mqtt;
    std::vector<size_t> zones; ///< The npuzones before it, as indexes of Setup::zone_files.
};

/// One pipeline's config with all that it needs from files, checked as far as can be without
/// opening a source or a sink. Connections use this, whatever has become of the files since.
struct Setup {
    explicit Setup(PipelineConfig given);

    /// Whether a change from one to the other would change nothing.
    bool is_same(const Setup& other) const;
    bool has_same_sources(const Setup& other) const { return sources_ == other.sources_; }

    /// Null if it has none.
    const MqttPublisher::Settings* first_broker() const;
    /// The same with `file` in place of those at its path.
    std::shared_ptr<const Setup> with_zones(const std::shared_ptr<const ZoneFile>& file) const;

    PipelineConfig config;
    // Each in the order of its elements.
    std::vector<std::shared_ptr<Dispatcher>> models;
    std::vector<std::shared_ptr<const ZoneFile>> zone_files;
    std::vector<PublisherSetup> publishers;
    std::vector<std::string> recording_locations;
    std::vector<std::string> clip_folders;
    std::vector<std::string> clip_zones; ///< Those that an npuclips names.
    std::string discovery_prefix;        ///< Empty without Home Assistant.

private:
    std::string contents() const;

    std::string sources_;
};

} // namespace npu::appliance
