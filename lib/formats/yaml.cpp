#include "formats/yaml.h"

#include <algorithm>
#include <charconv>

#include <glib.h>

#include "base/file.h"
#include "base/parse.h"

namespace npu::yaml {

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

/// Whether `mark` stands at `index`, with a space or nothing after it.
bool has_sign(std::string_view text, size_t index, char mark) {
    return index < text.size() && text[index] == mark &&
           (index + 1 == text.size() || g_ascii_isspace(text[index + 1]));
}

class Reader {
public:
    Reader(std::string_view text, Dialect dialect) : text_(text), dialect_(dialect) {}

    std::optional<std::vector<Item>> read() {
        skip_blanks();
        closing_ = take(text_, '[') ? ']' : take(text_, '{') ? '}' : 0;
        std::vector<Item> items;
        while (skip_blanks() && !(closing_ && text_.front() == closing_)) {
            auto item = take_item();
            if (!item || (closing_ && !take_comma()))
                return std::nullopt;
            items.push_back(std::move(*item));
        }
        if (closing_ && (!take(text_, closing_) || skip_blanks()))
            return std::nullopt;
        return items;
    }

private:
    /// Also comments. Returns whether anything is left.
    bool skip_blanks() {
        while (!text_.empty() && (g_ascii_isspace(text_.front()) || text_.front() == '#'))
            text_.remove_prefix(text_[0] == '#' ? std::min(text_.find('\n'), text_.size()) : 1);
        return !text_.empty();
    }

    bool take_comma() { return skip_blanks() && (take(text_, ',') || text_.front() == closing_); }

    std::optional<Item> take_item() {
        const bool has_dash = !closing_ && has_sign(text_, 0, '-') && take(text_, '-');
        auto first = take_word();
        if (!first)
            return std::nullopt;
        if (!take(text_, ':'))
            return Item{"", std::move(*first)};
        auto second = has_dash ? std::nullopt : take_word();
        if (!second)
            return std::nullopt;
        return Item{std::move(*first), std::move(*second)};
    }

    std::optional<std::string> take_word() {
        skip_spaces();
        if (text_.empty() || text_.substr(0, 1).find_first_of("[{#") == 0)
            return std::nullopt;
        if (text_.front() == '"' || text_.front() == '\'') {
            auto word = take_quoted(text_, dialect_);
            skip_spaces();
            return word;
        }
        size_t size = 0;
        while (size < text_.size() && !ends_word(size))
            ++size;
        const std::string_view word = unquote(trim(text_.substr(0, size)));
        text_.remove_prefix(size);
        return word.empty() ? std::nullopt : std::optional(std::string(word));
    }

    void skip_spaces() {
        text_.remove_prefix(std::min(text_.find_first_not_of(" \t"), text_.size()));
    }

    bool ends_word(size_t index) const {
        const char letter = text_[index];
        return letter == '\n' || has_sign(text_, index, ':') ||
               (letter == '#' && index > 0 && g_ascii_isspace(text_[index - 1])) ||
               (closing_ && (letter == ',' || letter == closing_));
    }

    std::string_view text_;
    Dialect dialect_;
    char closing_ = 0; ///< The bracket that ends it all, if there is one.
};

} // namespace

bool has_extension(const std::string& path) {
    return extension_of(path) == ".yaml" || extension_of(path) == ".yml";
}

std::optional<std::string_view> text_under(std::string_view document, std::string_view key) {
    std::optional<size_t> start;
    for (size_t at = 0, end = 0; at < document.size(); at = end + 1) {
        end = std::min(document.find('\n', at), document.size());
        const std::string_view line = document.substr(at, end - at);
        const size_t colon = line.find(':');
        if (colon == line.npos || !g_ascii_isalpha(line.front()))
            continue;
        if (start)
            return document.substr(*start, at - *start);
        if (same_name(line.substr(0, colon), key))
            start = at + colon + 1;
    }
    return start ? std::optional(document.substr(*start)) : std::nullopt;
}

std::optional<std::vector<Item>> items_in(std::string_view text, Dialect dialect) {
    return Reader(text, dialect).read();
}

std::optional<std::string> take_quoted(std::string_view& text, Dialect dialect) {
    const char mark = text.front();
    text.remove_prefix(1);
    const bool has_escapes = mark == '"' || dialect == Dialect::Python;
    std::string value;
    while (!text.empty()) {
        const char letter = text.front();
        text.remove_prefix(1);
        // Where there are no escapes, a mark stands for itself by being doubled.
        if (letter == mark && (has_escapes || !take(text, mark))) {
            const bool is_text = g_utf8_validate(value.c_str(), value.size(), nullptr);
            return is_text ? std::optional(value) : std::nullopt;
        }
        const bool is_escape = has_escapes && letter == '\\' && !text.empty();
        value += is_escape ? take_escape(text) : std::string{letter};
    }
    return std::nullopt;
}

} // namespace npu::yaml
