#pragma once

#include <mutex>
#include <string>
#include <type_traits>

#include "base/element.h"
#include "base/key_property.h"
#include "base/parse.h"

namespace npu::gst {

/// Settings that any thread may change, while a frame is processed with one unchanging snapshot.
template <typename Values>
class PropertyValues {
public:
    using Type = Values;

    std::shared_ptr<const Values> snapshot() const {
        const std::lock_guard lock(mutex_);
        return current_;
    }

    template <typename Change>
    void change(Change apply) {
        const std::lock_guard lock(mutex_);
        auto next = std::make_shared<Values>(*current_);
        apply(*next);
        current_ = std::move(next);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Values> current_ = std::make_shared<Values>();
};

/// When a changed property takes effect.
enum Applies { kAtStart = GST_PARAM_MUTABLE_READY, kAtOnce = GST_PARAM_MUTABLE_PLAYING };

/// Declares properties for the fields of `Owner::settings`. The defaults are the fields' own.
template <typename Owner>
class Properties {
public:
    using Values = typename decltype(Owner::settings)::Type;

    explicit Properties(Applies applies)
        : flags_(static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                          static_cast<int>(applies))) {}

    Property flag(const char* name, bool Values::*field, const char* text) const {
        return bind(field, g_value_get_boolean, g_value_set_boolean, [=, flags = flags_] {
            return g_param_spec_boolean(name, name, text, Values().*field, flags);
        });
    }

    Property integer(const char* name, int Values::*field, int least, int most,
                     const char* text) const {
        return bind(field, g_value_get_int, g_value_set_int, [=, flags = flags_] {
            return g_param_spec_int(name, name, text, least, most, Values().*field, flags);
        });
    }

    Property fraction(const char* name, float Values::*field, const char* text) const {
        return bind(field, g_value_get_float, g_value_set_float, [=, flags = flags_] {
            return g_param_spec_float(name, name, text, 0, 1, Values().*field, flags);
        });
    }

    /// Null and the empty string both mean unset.
    Property string(const char* name, std::string Values::*field, const char* text) const {
        const auto read = [](const GValue* value) {
            return g_value_get_string(value) ? g_value_get_string(value) : "";
        };
        const auto write = [](GValue* value, const std::string& string) {
            g_value_set_string(value, string.empty() ? nullptr : string.c_str());
        };
        return bind(field, read, write, [=, flags = flags_] {
            const std::string initial = Values().*field;
            return g_param_spec_string(name, name, text,
                                       initial.empty() ? nullptr : initial.c_str(), flags);
        });
    }

    /// An enumeration of "auto", which leaves the field empty, and then `choices`.
    template <typename T, size_t N>
    Property choice(const char* name, std::optional<T> Values::*field, const char* type_name,
                    const Choice<T> (&choices)[N], const char* text) const {
        static GEnumValue values[N + 2] = {{0, "As the model or the other properties say", "auto"}};
        for (size_t i = 0; i < N; ++i)
            values[i + 1] = {static_cast<int>(choices[i].value) + 1, choices[i].name,
                             choices[i].name};
        const GType type = g_enum_register_static(type_name, values);

        const auto read = [](const GValue* value) {
            const int number = g_value_get_enum(value);
            return number == 0 ? std::nullopt : std::optional(static_cast<T>(number - 1));
        };
        const auto write = [](GValue* value, std::optional<T> chosen) {
            g_value_set_enum(value, chosen ? static_cast<int>(*chosen) + 1 : 0);
        };
        return bind(field, read, write, [=, flags = flags_] {
            return g_param_spec_enum(name, name, text, type, 0, flags);
        });
    }

    Property integer(const Key& key, int Values::*field) const {
        return integer(key.name, field, key.least, key.most, key.help);
    }

    Property string(const Key& key, std::string Values::*field) const {
        return string(key.name, field, key.help);
    }

    /// One for each key. The table holds those that have been set.
    std::vector<Property> keys(const std::vector<Key>& declared, Settings Values::*table) const {
        std::vector<Property> all;
        all.reserve(declared.size());
        for (const Key& key : declared)
            all.push_back({[key, flags = flags_] { return spec_for(key, flags); },
                           [=](Element& element, const GParamSpec*, const GValue* value) {
                               static_cast<Owner&>(element).settings.change(
                                   [&](Values& values) { set_from(value, key, values.*table); });
                           },
                           [=](Element& element, const GParamSpec* spec, GValue* value) {
                               get_into(value, spec,
                                        (*static_cast<Owner&>(element).settings.snapshot()).*table);
                           }});
        return all;
    }

private:
    template <typename T, typename Read, typename Write>
    static Property bind(T Values::*field, Read read, Write write,
                         std::function<GParamSpec*()> make_spec) {
        return {std::move(make_spec),
                [=](Element& element, const GParamSpec*, const GValue* value) {
                    static_cast<Owner&>(element).settings.change(
                        [&](Values& values) { values.*field = read(value); });
                },
                [=](Element& element, const GParamSpec*, GValue* value) {
                    write(value, (*static_cast<Owner&>(element).settings.snapshot()).*field);
                }};
    }

    GParamFlags flags_;
};

} // namespace npu::gst
