#include "devices/link.h"

#include <algorithm>
#include <iomanip>

#include "base/handle.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

bool has_only(std::string_view text, std::string_view marks) {
    return std::all_of(text.begin(), text.end(), [&](char letter) {
        return g_ascii_isalnum(letter) || marks.find(letter) != marks.npos;
    });
}

} // namespace

/// gst-launch joins its arguments and parses them again, so a value needs quotes of its own.
std::string setting(const char* name, const std::string& value) {
    return concat(name, "=", has_only(value, "._/+-") ? value : concat(std::quoted(value)));
}

std::string with_size(std::string_view caps, const Size& size) {
    return concat(caps, ",width=", size.width, ",height=", size.height);
}

std::string launch_command(const std::vector<Link>& line) {
    std::vector<std::string> links;
    for (Link words : line) {
        for (std::string& word : words) {
            if (!has_only(word, "._/+-=,"))
                word = GlibString(g_shell_quote(word.c_str())).get();
        }
        links.push_back(join(words, " "));
    }
    return "gst-launch-1.0 -q " + join(links, " ! ");
}

} // namespace npu::cli
