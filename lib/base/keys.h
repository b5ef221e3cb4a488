#pragma once

#include "base/parse.h"
#include "npu/settings.h"

// Checks what users type against a key's declaration. `origin` begins the text of any error.

namespace npu {

using Keys = std::vector<Key>;

/// The value in its one proper spelling.
std::string checked(const Key& key, std::string_view text, std::string_view origin);

/// Those of `typed` that `keys` declares, checked.
Settings checked(const Keys& keys, const Settings& typed);

/// Adds the keys that are not there yet.
void add_keys(Keys& keys, const Keys& more);

std::vector<std::string_view> choices_of(const Key& key);

/// With no more digits than it takes to read the same float again.
std::string number_text(float number);

template <typename Range>
std::string numbers_text(const Range& numbers) {
    std::vector<std::string> texts;
    texts.reserve(std::size(numbers));
    for (const float number : numbers)
        texts.push_back(number_text(number));
    return join(texts, ",");
}

/// The value of a key whose choices are those of an enumeration.
template <typename T, size_t N>
std::optional<T> choice_in(const Settings& settings, const char* key,
                           const Choice<T> (&choices)[N]) {
    const Setting* setting = settings.find(key);
    return setting ? std::optional(parse_choice(setting->text, choices, key)) : std::nullopt;
}

} // namespace npu
