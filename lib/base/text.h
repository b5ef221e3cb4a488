#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "npu/concat.h"

namespace npu {

template <typename Range>
std::string join(const Range& items, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& item : items) {
        text += concat(before, item);
        before = separator;
    }
    return text;
}

inline bool starts_with(std::string_view text, std::string_view start) {
    return text.substr(0, start.size()) == start;
}

std::string_view trim(std::string_view text);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Cuts at any of `separators` and trims each piece. Empty pieces stay.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// As split(), without the empty pieces.
std::vector<std::string_view> words(std::string_view text, std::string_view separators);

} // namespace npu
