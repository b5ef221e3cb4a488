#include "base/keys.h"

#include <algorithm>
#include <iomanip>

#include <glib.h>

namespace npu {

namespace {

std::string checked_choice(const std::vector<std::string_view>& choices, std::string_view text,
                           std::string_view origin) {
    for (const std::string_view choice : choices) {
        if (same_name(text, choice))
            return std::string(choice);
    }
    throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Use one of ",
                join(choices, ", "), ".");
}

std::string checked_number(const Key& key, std::string_view text, std::string_view origin) {
    const auto numbers = parse_numbers(text, origin);
    if (numbers.size() != 1 || numbers[0] < static_cast<float>(key.least) ||
        numbers[0] > static_cast<float>(key.most))
        throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Use a number from ",
                    key.least, " to ", key.most, ", with a point for decimals.");
    return number_text(numbers[0]);
}

} // namespace

std::string checked(const Key& key, std::string_view text, std::string_view origin) {
    if (key.check)
        return key.check(text, origin);
    switch (key.type) {
    case Key::Type::Flag:
        return checked_choice({"true", "false"}, text, origin);
    case Key::Type::Integer:
        return concat(parse_int(text, key.least, key.most, origin));
    case Key::Type::Number:
        return checked_number(key, text, origin);
    case Key::Type::Numbers:
        return numbers_text(parse_numbers(text, origin));
    case Key::Type::Choice:
        return checked_choice(choices_of(key), text, origin);
    case Key::Type::Text:
        break;
    }
    return std::string(text);
}

Settings checked(const Keys& keys, const Settings& typed) {
    Settings all;
    for (const Key& key : keys) {
        if (const Setting* setting = typed.find(key.name))
            all.set(key.name, checked(key, setting->text, key.name), setting->source);
    }
    return all;
}

void add_keys(Keys& keys, const Keys& more) {
    for (const Key& key : more) {
        const auto is_namesake = [&](const Key& other) { return same_name(other.name, key.name); };
        if (std::none_of(keys.begin(), keys.end(), is_namesake))
            keys.push_back(key);
    }
}

std::vector<std::string_view> choices_of(const Key& key) {
    return words(key.choices, "|");
}

std::string number_text(float number) {
    std::string text;
    for (const int digits : {6, 9}) {
        // Adding 0 turns -0 into 0.
        text = concat(std::setprecision(digits), number + 0.F);
        if (static_cast<float>(g_ascii_strtod(text.c_str(), nullptr)) == number)
            break;
    }
    return text;
}

} // namespace npu
