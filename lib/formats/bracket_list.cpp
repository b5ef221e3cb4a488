#include "formats/bracket_list.h"

#include <algorithm>
#include <charconv>

#include <glib.h>

#include "base/parse.h"

namespace npu {

namespace {

bool take(std::string_view& text, char mark) {
    const bool is_there = !text.empty() && text.front() == mark;
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

/// Takes one escape, without its backslash, off the front of `text`.
std::string take_escape(std::string_view& text) {
    const char kind = text.front();
    text.remove_prefix(1);
    const size_t digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    if (digits == 0 || text.size() < digits)
        return {kind == 'n' || kind == 'r' || kind == 't' ? ' ' : kind};

    uint32_t code = 0;
    std::from_chars(text.data(), text.data() + digits, code, 16);
    text.remove_prefix(digits);
    char utf8[6];
    return {utf8, static_cast<size_t>(g_unichar_to_utf8(code, utf8))};
}

/// Takes a string off the front of `text`, which begins with its quotation mark.
std::optional<std::string> take_quoted(std::string_view& text) {
    const char mark = text.front();
    text.remove_prefix(1);
    std::string value;
    while (!text.empty() && text.front() != mark) {
        const char letter = text.front();
        text.remove_prefix(1);
        value += letter == '\\' && !text.empty() ? take_escape(text) : std::string{letter};
    }
    const bool is_text = g_utf8_validate(value.c_str(), value.size(), nullptr);
    return take(text, mark) && is_text ? std::optional(value) : std::nullopt;
}

void skip_blanks(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n\r"), text.size()));
}

std::optional<std::string> take_word(std::string_view& text, char closing) {
    skip_blanks(text);
    std::optional<std::string> word;
    if (text.find_first_of("\"'") == 0) {
        word = take_quoted(text);
    } else if (text.find_first_of("[{") != 0) {
        const char* ends = closing == '}' ? ":,}\n" : ",]\n";
        const size_t size = std::min(text.find_first_of(ends), text.size());
        const std::string_view bare = unquote(trim(text.substr(0, size)));
        if (!bare.empty() && g_utf8_validate(bare.data(), bare.size(), nullptr))
            word = bare;
        text.remove_prefix(size);
    }
    skip_blanks(text);
    return word;
}

} // namespace

std::optional<std::vector<ListItem>> items_in_brackets(std::string_view text) {
    text = trim(text);
    const char closing = take(text, '[') ? ']' : take(text, '{') ? '}' : 0;
    if (!closing)
        return std::nullopt;

    std::vector<ListItem> items;
    for (skip_blanks(text); !take(text, closing); skip_blanks(text)) {
        auto first = take_word(text, closing);
        const bool has_key = take(text, ':');
        auto second = has_key ? take_word(text, closing) : first;
        if (!first || !second || !(take(text, ',') || text.find(closing) == 0))
            return std::nullopt;
        items.push_back({has_key ? std::move(*first) : "", std::move(*second)});
    }
    return text.empty() ? std::optional(items) : std::nullopt;
}

} // namespace npu
