#pragma once

#include "appliance/config/access.h"
#include "appliance/config/pipeline_config.h"

namespace npu::appliance {

/// The key file of `gst-npu run`. Its mistakes are errors of the kind Settings.
class Config {
public:
    explicit Config(const std::string& path);
    /// One that no file holds.
    Config(PipelineConfig pipeline, Access::Typed access, std::string state_directory);

    const Access::Typed& access() const { return access_; }
    const std::vector<PipelineConfig>& pipelines() const { return pipelines_; }
    const std::string& state_directory() const { return state_directory_; }
    /// Whether a value is a login, or an address with one.
    bool has_secrets() const;

private:
    void read_service(KeySection& section);
    void read_pipeline(KeySection& section, std::string_view name);
    void read_element(KeySection& section);
    void name_pipelines(const std::string& path);

    std::string state_directory_;
    Access::Typed access_;
    std::optional<KeySection::Value> home_assistant_;
    std::vector<PipelineConfig> pipelines_;
};

/// A name as one level of a topic, or as the name of a file.
std::string escaped(const std::string& name);

} // namespace npu::appliance
