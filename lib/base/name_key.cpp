#include "base/name_key.h"

#include <algorithm>

#include "base/handle.h"
#include "base/text.h"

namespace npu {

std::string name_key(std::string_view name) {
    std::string key(name);
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    if (!std::all_of(key.begin(), key.end(), is_ascii) &&
        g_utf8_validate(key.c_str(), key.size(), nullptr)) {
        key = GlibString(g_utf8_normalize(key.c_str(), -1, G_NORMALIZE_NFC)).get();
        const std::string_view no_break_space = "\u00A0";
        for (size_t at = 0; (at = key.find(no_break_space, at)) != key.npos;)
            key.replace(at, no_break_space.size(), no_break_space.size(), ' ');
    }
    const auto parts_words = [](char c) { return c == '-' || c == '_' || g_ascii_isspace(c); };
    key.erase(std::remove_if(key.begin(), key.end(), parts_words), key.end());
    return lower_case(key);
}

} // namespace npu
