#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace npu {

/// Prints the parts one after another, whatever the process's locale.
template <typename... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
}

} // namespace npu
