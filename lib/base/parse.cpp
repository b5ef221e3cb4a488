#include "base/parse.h"

#include <charconv>
#include <cmath>

#include <glib.h>

#include "base/name_key.h"
#include "base/text.h"

namespace npu {

namespace {

/// With those that word processors and macOS put in place of the plain ones.
constexpr std::pair<std::string_view, std::string_view> kQuotationMarks[] = {
    {"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}};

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
    for (const auto& [opening, closing] : kQuotationMarks) {
        const size_t marks = opening.size() + closing.size();
        if (text.size() < marks || !starts_with(text, opening) ||
            text.substr(text.size() - closing.size()) != closing)
            continue;
        // The outer marks of "a", "b" are no pair.
        const std::string_view inner = text.substr(opening.size(), text.size() - marks);
        const size_t first_end = inner.find(closing);
        const size_t last_start = inner.rfind(opening);
        if (last_start == inner.npos || first_end >= last_start)
            return inner;
        const size_t start = first_end + closing.size();
        const std::string_view between = inner.substr(start, last_start - start);
        const size_t next = between.find_first_not_of(' ');
        const bool is_list = next != between.npos && between.find_first_of(",;\t") == next;
        return is_list ? text : inner;
    }
    return text;
}

bool same_name(std::string_view a, std::string_view b) {
    return name_key(a) == name_key(b);
}

} // namespace npu
