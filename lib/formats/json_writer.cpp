#include "formats/json_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include <glib.h>

namespace npu {

namespace {

/// Two numbers of this many digits are never the same float.
constexpr int kSafeDigits = std::numeric_limits<float>::digits10;
/// A number with more zeros than this after its point has an exponent.
constexpr int kMostLeadingZeros = 3;

double power_of_ten(int exponent) {
    double power = 1;
    for (; exponent > 0; --exponent)
        power *= 10;
    return power;
}

double shifted(double value, int places) {
    return places < 0 ? value / power_of_ten(-places) : value * power_of_ten(places);
}

class Digits {
public:
    explicit Digits(uint64_t number) {
        // A division of 64 bits is a call on 32-bit processors.
        for (; number > UINT32_MAX; number /= 10)
            text_[--first_] = '0' + number % 10;
        auto rest = static_cast<uint32_t>(number);
        do
            text_[--first_] = '0' + rest % 10;
        while (rest /= 10);
    }

    std::string_view text() const { return {&text_[first_], text_.size() - first_}; }

private:
    std::array<char, 20> text_;
    size_t first_ = text_.size();
};

bool is_plain(char byte) {
    return static_cast<signed char>(byte) >= ' ' && byte != '"' && byte != '\\';
}

/// Writes the first character of `text`, which is not plain, and returns its length.
size_t escape(std::string_view text, std::string& out) {
    const auto byte = static_cast<unsigned char>(text[0]);
    if (byte >= 0x80) {
        const bool is_valid =
            g_unichar_validate(g_utf8_get_char_validated(text.data(), text.size()));
        const size_t length = is_valid ? g_utf8_skip[byte] : 1;
        out += is_valid ? text.substr(0, length) : "\xEF\xBF\xBD";
        return length;
    }
    if (const size_t at = std::string_view("\"\\\b\f\n\r\t").find(text[0]); at != text.npos)
        out += {'\\', "\"\\bfnrt"[at]};
    else
        out += {'\\', 'u', '0', '0', "01"[byte / 16], "0123456789abcdef"[byte % 16]};
    return 1;
}

} // namespace

void JsonWriter::separate() {
    if (std::exchange(follows_value_, true))
        text_ += ',';
}

void JsonWriter::open(char bracket) {
    separate();
    text_ += bracket;
    follows_value_ = false;
}

void JsonWriter::close(char bracket) {
    text_ += bracket;
    follows_value_ = true;
}

void JsonWriter::key(std::string_view name) {
    open('"');
    text_ += name;
    text_ += '"';
    text_ += ':';
}

void JsonWriter::word(std::string_view text) {
    separate();
    text_ += text;
}

void JsonWriter::value(std::string_view text) {
    open('"');
    while (!text.empty()) {
        const size_t plain = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
        text_.append(text.data(), plain);
        text.remove_prefix(plain < text.size() ? plain + escape(text.substr(plain), text_) : plain);
    }
    close('"');
}

void JsonWriter::whole(uint64_t magnitude, bool is_negative) {
    separate();
    if (is_negative)
        text_ += '-';
    text_ += Digits(magnitude).text();
}

void JsonWriter::value(float number) {
    if (!std::isfinite(number))
        return null();
    if (number == 0)
        return decimal(std::signbit(number), 0, 0);

    const float magnitude = std::abs(number);
    const int first_place = std::floor(std::log10(double{magnitude}));
    // Nine digits always suffice.
    for (int places = kSafeDigits - 1 - first_place;; ++places) {
        const double digits = std::nearbyint(shifted(magnitude, places));
        if (digits >= 1e8 || static_cast<float>(shifted(digits, -places)) == magnitude)
            return decimal(number < 0, digits, -places);
    }
}

void JsonWriter::value(Rounded number) {
    const double steps = std::abs(shifted(number.value, number.decimals)) + 0.5;
    if (steps < 1e6)
        return decimal(std::signbit(number.value), steps, -number.decimals);
    const double magnitude = shifted(std::floor(steps), -number.decimals);
    value(static_cast<float>(std::copysign(magnitude, number.value)));
}

void JsonWriter::decimal(bool is_negative, uint32_t digits, int exponent) {
    for (; digits > 0 && digits % 10 == 0; digits /= 10)
        ++exponent;
    const Digits spelled(digits);
    const std::string_view text = spelled.text();
    const int count = text.size();
    const int before_point = digits > 0 ? count + exponent : 1;
    const bool has_exponent = before_point > kSafeDigits || before_point < -kMostLeadingZeros;
    const int point = has_exponent ? 1 : before_point;

    separate();
    if (is_negative)
        text_ += '-';
    const int end = has_exponent ? count : std::max(count, point + 1);
    for (int at = std::min(0, point - 1); at < end; ++at) {
        if (at == point)
            text_ += '.';
        text_ += at >= 0 && at < count ? text[at] : '0';
    }
    if (has_exponent) {
        const int power = std::abs(before_point - 1);
        text_ += {'e', before_point > 0 ? '+' : '-', static_cast<char>('0' + power / 10),
                  static_cast<char>('0' + power % 10)};
    }
}

bool is_unclosed_json(std::string_view text) {
    int depth = 0;
    bool is_in_string = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            at += byte == '\\' ? 1 : 0;
        else if (byte == '{' || byte == '[')
            ++depth;
        else if ((byte == '}' || byte == ']') && --depth == 0)
            return false;
    }
    return true;
}

} // namespace npu
