#include "base/text.h"

#include <algorithm>

#include <glib.h>

namespace npu {

namespace {

enum class End { Front, Back };

/// The bytes of the space at one end of `text`, or 0.
size_t space_at(End end, std::string_view text) {
    if (text.empty())
        return 0;
    const unsigned char byte = end == End::Front ? text.front() : text.back();
    if (byte < 0x80)
        return g_ascii_isspace(byte) ? 1 : 0;
    // Pasting from web pages and joining files leave these, and no editor shows them.
    for (const std::string_view space : {"\u00A0", "\u200B", "\uFEFF"}) {
        const size_t size = std::min(space.size(), text.size());
        if (text.substr(end == End::Front ? 0 : text.size() - size, size) == space)
            return size;
    }
    return 0;
}

} // namespace

std::string_view trim(std::string_view text) {
    while (const size_t size = space_at(End::Front, text))
        text.remove_prefix(size);
    while (const size_t size = space_at(End::Back, text))
        text.remove_suffix(size);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    std::transform(result.begin(), result.end(), result.begin(), g_ascii_tolower);
    return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const size_t end = text.find_first_of(separators);
        pieces.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos)
            return pieces;
        text.remove_prefix(end + 1);
    }
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
    auto pieces = split(text, separators);
    pieces.erase(std::remove(pieces.begin(), pieces.end(), ""), pieces.end());
    return pieces;
}

} // namespace npu
