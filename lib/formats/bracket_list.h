#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npu {

struct ListItem {
    std::string key; ///< Empty outside a mapping.
    std::string value;
};

/// The entries of a list or a dictionary of words, as Python or JSON prints it. Quotation marks
/// may be left out. Nothing if `text` is nested or broken.
std::optional<std::vector<ListItem>> items_in_brackets(std::string_view text);

} // namespace npu
