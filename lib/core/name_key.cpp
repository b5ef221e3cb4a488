#include "core/name_key.h"

#include <algorithm>

#include "core/handle.h"
#include "core/text.h"

namespace npu {

std::string name_key(std::string_view name) {
    std::string key = lower_case(name);
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    if (!std::all_of(key.begin(), key.end(), is_ascii) &&
        g_utf8_validate(key.c_str(), key.size(), nullptr)) {
        const GlibString folded(g_utf8_casefold(key.c_str(), -1));
        key = GlibString(g_utf8_normalize(folded.get(), -1, G_NORMALIZE_ALL)).get();
    }
    const auto parts_words = [](char c) { return c == '-' || c == '_' || g_ascii_isspace(c); };
    key.erase(std::remove_if(key.begin(), key.end(), parts_words), key.end());
    return key;
}

} // namespace npu
