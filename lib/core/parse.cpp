#include "core/parse.h"

#include <charconv>
#include <cmath>

#include <glib.h>

namespace npu {

namespace {

double to_decimal(std::string_view text) {
    const std::string terminated(text);
    char* end = nullptr;
    const double value = g_ascii_strtod(terminated.c_str(), &end);
    return text.empty() || *end != '\0' ? NAN : value;
}

} // namespace

std::optional<int> to_int(std::string_view text) {
    int value = 0;
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc() || result.ptr != end)
        return std::nullopt;
    return value;
}

int parse_int(std::string_view text, int least, int most, std::string_view origin) {
    const auto value = to_int(trim(text));
    if (!value || *value < least || *value > most)
        throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Use a whole number from ",
                    least, " to ", most, ".");
    return *value;
}

std::vector<float> parse_numbers(std::string_view text, std::string_view origin) {
    std::vector<float> numbers;
    for (const auto word : words(text, ",; \t[]()<>")) {
        const size_t slash = word.find('/');
        const double divisor = slash == word.npos ? 1 : to_decimal(word.substr(slash + 1));
        const double number = to_decimal(word.substr(0, slash)) / divisor;
        if (!(std::abs(number) < 1e30))
            throw Error(Error::Kind::Settings, origin, " has \"", word,
                        "\", which is not a number. Write numbers like 0.5 or 1/255.");
        numbers.push_back(static_cast<float>(number));
    }
    return numbers;
}

std::string_view unquote(std::string_view text) {
    const bool quoted =
        text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    return quoted ? text.substr(1, text.size() - 2) : text;
}

bool same_name(std::string_view a, std::string_view b) {
    const auto letters = [](std::string_view name) {
        return lower_case(join(words(name, "-_ "), ""));
    };
    return letters(a) == letters(b);
}

} // namespace npu
