#pragma once

#include "model/labels.h"
#include "npu/settings.h"

namespace npu {

/// What some sources (the model itself, a .modelinfo, properties) state about a model.
struct Statements {
    /// Each in its proper spelling. An output's role has the key "role NAME".
    Settings settings;
    std::optional<Labels> labels;
    std::vector<std::string> warnings;
    /// What would hold without a side file or a user's word. overlay() keeps it.
    Settings overruled;

    void overlay(const Statements& stronger) {
        for (const Setting& setting : stronger.settings.all()) {
            if (const Setting* earlier = settings.find(setting.key);
                earlier && earlier->source < Source::SideFile)
                overruled.set(earlier->key, earlier->text, earlier->source);
        }
        settings.overlay(stronger.settings);
        if (stronger.labels)
            labels = stronger.labels;
        warnings.insert(warnings.end(), stronger.warnings.begin(), stronger.warnings.end());
    }
};

inline std::string role_key(const std::string& output) {
    return "role " + output;
}

} // namespace npu
