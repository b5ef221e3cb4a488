#pragma once

#include "formats/key_file.h"
#include "npu/pipeline.h"

namespace npu::appliance {

/// Whether a gst-npu element's error would come again after a restart.
bool is_mistake(const Error& error);

/// What a config says about one pipeline.
struct PipelineConfig {
    struct Property {
        std::string element;
        std::string name;
        KeySection::Value value;
    };

    std::string name;
    std::string log_prefix; ///< Empty for a [pipeline] that is alone.
    std::string default_topic;
    KeySection::Value launch;
    std::chrono::seconds source_timeout{10};
    std::vector<Property> properties;
    bool is_watched = false;                         ///< By the page, RTSP or Home Assistant.
    bool may_lack_zones_file = false;                ///< The page will write it.
    bool repeats = false;                            ///< A file plays again when it has ended.
    std::optional<KeySection::Value> home_assistant; ///< Its discovery prefix.

    bool names_element(const std::string& element) const;
    /// One from the pipeline's own section wins over one that it shares with others.
    void add(Property property, bool is_own);

    /// A new one that has not started, with all the properties set.
    Pipeline make_pipeline() const;

    /// An error as a mistake in the key that sets this property, or else in the launch line.
    Error blame(GstElement* element, std::string_view property, std::string_view message) const;
    /// The same for an element's own message, which begins with its name.
    Error blame(std::string_view message) const;
};

} // namespace npu::appliance
