#include "base/key_property.h"

#include "base/keys.h"

namespace npu::gst {

namespace {

/// A number below the least stands for unset, where the key has no initial value.
double lowest_of(const Key& key) {
    return *key.initial ? key.least : key.least - 1;
}

} // namespace

GParamSpec* spec_for(const Key& key, GParamFlags flags) {
    const double initial = *key.initial ? g_ascii_strtod(key.initial, nullptr) : lowest_of(key);
    switch (key.type) {
    case Key::Type::Flag:
        return g_param_spec_boolean(key.name, key.name, key.help, g_str_equal(key.initial, "true"),
                                    flags);
    case Key::Type::Integer:
        return g_param_spec_int(key.name, key.name, key.help, lowest_of(key), key.most, initial,
                                flags);
    case Key::Type::Number:
        return g_param_spec_float(key.name, key.name, key.help, lowest_of(key), key.most, initial,
                                  flags);
    default:
        return g_param_spec_string(key.name, key.name, key.help, nullptr, flags);
    }
}

void set_from(const GValue* value, const Key& key, Settings& settings) {
    std::string text;
    if (G_VALUE_HOLDS_BOOLEAN(value))
        text = g_value_get_boolean(value) ? "true" : "false";
    else if (G_VALUE_HOLDS_INT(value) && g_value_get_int(value) >= key.least)
        text = concat(g_value_get_int(value));
    else if (G_VALUE_HOLDS_FLOAT(value) && g_value_get_float(value) >= key.least)
        text = number_text(g_value_get_float(value));
    else if (G_VALUE_HOLDS_STRING(value) && g_value_get_string(value))
        text = g_value_get_string(value);

    if (text.empty())
        settings.erase(key.name);
    else
        settings.set(key.name, std::move(text));
}

void get_into(GValue* value, const GParamSpec* spec, const Settings& settings) {
    const Setting* setting = settings.find(spec->name);
    if (!setting)
        g_param_value_set_default(const_cast<GParamSpec*>(spec), value);
    else if (G_VALUE_HOLDS_BOOLEAN(value))
        g_value_set_boolean(value, settings.flag(spec->name));
    else if (G_VALUE_HOLDS_INT(value))
        g_value_set_int(value, *settings.number(spec->name));
    else if (G_VALUE_HOLDS_FLOAT(value))
        g_value_set_float(value, *settings.number(spec->name));
    else
        g_value_set_string(value, setting->text.c_str());
}

} // namespace npu::gst
