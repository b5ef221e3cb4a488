#include "appliance/loaded_config.h"

#include <filesystem>
#include <map>

#include "appliance/config/warnings.h"
#include "appliance/serve/servers.h"

namespace npu::appliance {

namespace {

/// Refuses what two pipelines would spoil for each other.
void check_apart(const std::vector<std::shared_ptr<const Setup>>& setups, const std::string& path) {
    std::map<std::string, const Setup*> owners;
    for (const auto& setup : setups) {
        const auto claim = [&](const std::string& what, const char* property) {
            const Setup* owner = owners.emplace(what, setup.get()).first->second;
            if (owner != setup.get())
                throw Error(Error::Kind::Settings, "In ", path, ", ", owner->config.name, " and ",
                            setup->config.name, " both use ", what, ". Give each its own ",
                            property, ", under [PIPELINE.ELEMENT].");
        };
        for (const std::string& location : setup->recording_locations)
            claim(std::filesystem::absolute(location).lexically_normal(), "location");
        for (const PublisherSetup& publisher : setup->publishers) {
            if (publisher.mqtt)
                claim(publisher.mqtt->destination(), "topic");
        }
    }
}

} // namespace

LoadedConfig::LoadedConfig(const Config& config, const std::string& path)
    : state_directory(config.state_directory()), access(Access::from(config.access())) {
    Servers::expect_support(access);
    for (const PipelineConfig& pipeline : config.pipelines())
        setups.push_back(std::make_shared<const Setup>(pipeline));
    check_apart(setups, path);
    if (config.has_secrets())
        warn_if_readable_by_all(path);
}

} // namespace npu::appliance
