#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "npu/error.h"

// Readers for values that users type. `origin` says where the value stands, for example
// "mean in a.modelinfo", and begins the text of the error.

namespace npu {

std::optional<int> to_int(std::string_view text);

int parse_int(std::string_view text, int least, int most, std::string_view origin);

/// Decimals or fractions such as 1/255, between commas, semicolons, spaces or brackets.
std::vector<float> parse_numbers(std::string_view text, std::string_view origin);

/// Takes off one pair of quotation marks.
std::string_view unquote(std::string_view text);

/// Whether two names differ only in letter case, hyphens, underscores and spaces.
bool same_name(std::string_view a, std::string_view b);

template <typename T>
struct Choice {
    const char* name;
    T value;
};

template <typename T, size_t N>
T parse_choice(std::string_view text, const Choice<T> (&choices)[N], std::string_view origin) {
    std::vector<const char*> names;
    for (const auto& choice : choices) {
        if (same_name(text, choice.name))
            return choice.value;
        names.push_back(choice.name);
    }
    throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Use one of ", join(names, ", "),
                ".");
}

template <typename T, size_t N>
const char* name_in(const Choice<T> (&choices)[N], T value) {
    for (const auto& choice : choices) {
        if (choice.value == value)
            return choice.name;
    }
    return "";
}

} // namespace npu
