#include "npu/settings.h"

#include <algorithm>

#include <glib.h>

namespace npu {

void Settings::set(std::string_view key, std::string text, Source source) {
    const Setting* known = find(key);
    if (!known)
        all_.push_back({std::string(key), std::move(text), source});
    else if (source >= known->source)
        all_[known - all_.data()] = {known->key, std::move(text), source};
}

void Settings::overlay(const Settings& others) {
    for (const auto& [key, text, source] : others.all_)
        set(key, text, source);
}

void Settings::erase(std::string_view key) {
    if (const Setting* known = find(key))
        all_.erase(all_.begin() + (known - all_.data()));
}

const Setting* Settings::find(std::string_view key) const {
    const auto found = std::find_if(all_.begin(), all_.end(),
                                    [&](const Setting& setting) { return setting.key == key; });
    return found == all_.end() ? nullptr : &*found;
}

std::string Settings::text(std::string_view key) const {
    const Setting* setting = find(key);
    return setting ? setting->text : "";
}

std::optional<double> Settings::number(std::string_view key) const {
    const Setting* setting = find(key);
    return setting ? std::optional(g_ascii_strtod(setting->text.c_str(), nullptr)) : std::nullopt;
}

std::vector<float> Settings::numbers(std::string_view key) const {
    std::vector<float> values;
    const Setting* setting = find(key);
    for (const char* rest = setting ? setting->text.c_str() : ""; *rest;) {
        char* end = nullptr;
        values.push_back(g_ascii_strtod(rest, &end));
        rest = *end == ',' ? end + 1 : "";
    }
    return values;
}

} // namespace npu
