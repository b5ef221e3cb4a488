#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace npu {

/// A number to be written with at most so many decimals, up to 6.
struct Rounded {
    double value;
    int decimals;
};

/// Writes JSON straight into a string, with no spaces. The caller keeps the brackets in order.
class JsonWriter {
public:
    /// `bracket` is '{' or '['.
    void open(char bracket);
    void close(char bracket);
    /// Of the next value. It is written as it is.
    void key(std::string_view name);

    /// Bytes that are not UTF-8 become U+FFFD.
    void value(std::string_view text);
    void value(const char* text) { value(std::string_view(text)); }
    /// With the fewest digits that give the same float again. What is not finite is null.
    void value(float number);
    void value(Rounded number);
    void value(bool truth) { word(truth ? "true" : "false"); }
    void null() { word("null"); }

    template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
    void value(Integer number) {
        if constexpr (std::is_signed_v<Integer>)
            whole(number < 0 ? -static_cast<uint64_t>(number) : number, number < 0);
        else
            whole(number, false);
    }

    template <typename Value>
    void member(std::string_view name, const Value& content) {
        key(name);
        value(content);
    }

    std::string take() { return std::move(text_); }

private:
    void separate();
    void word(std::string_view text);
    void whole(uint64_t magnitude, bool is_negative);
    /// `digits` times ten to the power of `exponent`.
    void decimal(bool is_negative, uint32_t digits, int exponent);

    std::string text_;
    bool follows_value_ = false;
};

/// Whether `text`, which starts with a bracket, ends before that is closed.
bool is_unclosed_json(std::string_view text);

} // namespace npu
