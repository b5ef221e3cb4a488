#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npu {

/// Declares a setting. Properties, options of the command, keys of a .modelinfo and the reference
/// page are all made from these.
struct Key {
    enum class Type { Flag, Integer, Number, Numbers, Choice, Text };
    /// Returns the text in its one proper spelling, or throws an Error that begins with `origin`.
    using Check = std::string (*)(std::string_view text, std::string_view origin);

    const char* name;
    Type type;
    const char* help;
    const char* initial = ""; ///< Empty leaves the value to the model.
    double least = 0;         ///< Of an Integer or a Number.
    double most = 0;
    const char* choices = ""; ///< Of a Choice, between vertical bars.
    Check check = nullptr;    ///< In place of the type's own.

    static constexpr Key flag(const char* name, const char* help) {
        return {name, Type::Flag, help, "false"};
    }
    static constexpr Key integer(const char* name, int least, int most, const char* initial,
                                 const char* help) {
        return {name, Type::Integer, help, initial, least + 0.0, most + 0.0};
    }
    static constexpr Key number(const char* name, double least, double most, const char* initial,
                                const char* help) {
        return {name, Type::Number, help, initial, least, most};
    }
    static constexpr Key numbers(const char* name, const char* help, Check check = nullptr) {
        return {name, Type::Numbers, help, "", 0, 0, "", check};
    }
    static constexpr Key choice(const char* name, const char* choices, const char* help) {
        return {name, Type::Choice, help, "", 0, 0, choices};
    }
    static constexpr Key text(const char* name, const char* help, Check check = nullptr) {
        return {name, Type::Text, help, "", 0, 0, "", check};
    }
};

/// Where a value comes from, weakest first.
enum class Source {
    Usual,      ///< Nothing tells, so it is what such models usually have.
    Open,       ///< The likeliest, until the model's first outputs settle it.
    Shapes,     ///< The tensors' shapes allow nothing else.
    Values,     ///< The outputs of a trial run allow nothing else.
    Original,   ///< The model that this one was converted from.
    Model,      ///< Its metadata, or its graph.
    Catalogue,  ///< Of the stock models that have no side file.
    VendorFile, ///< The vendor's description beside the model.
    SideFile,   ///< The .modelinfo.
    User,       ///< A property, or an option of the command.
    CompiledIn, ///< The model does this itself.
};

struct Setting {
    std::string key;
    std::string text;
    Source source = Source::User;
};

/// A table of values by key.
class Settings {
public:
    /// Does nothing if a stronger source has given the key.
    void set(std::string_view key, std::string text, Source source = Source::User);
    void overlay(const Settings& others);
    void erase(std::string_view key);

    const std::vector<Setting>& all() const { return all_; }
    const Setting* find(std::string_view key) const;

    /// These are empty for a key that is not set.
    std::string text(std::string_view key) const;
    std::optional<double> number(std::string_view key) const;
    std::vector<float> numbers(std::string_view key) const;
    bool flag(std::string_view key) const { return text(key) == "true"; }

private:
    std::vector<Setting> all_;
};

} // namespace npu
