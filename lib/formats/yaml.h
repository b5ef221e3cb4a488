#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// As much of YAML as class names and Ultralytics' data.yaml need: words, and lists and mappings of
// words. Between brackets that is also how JSON and Python write them.

namespace npu::yaml {

struct Item {
    std::string key; ///< Empty outside a mapping.
    std::string value;
};

bool has_extension(const std::string& path);

/// All that follows a key at the top level of `document`, up to the next such key.
std::optional<std::string_view> text_under(std::string_view document, std::string_view key);

/// What a single quotation mark does to the backslashes behind it.
enum class Dialect { Yaml, Python };

/// The entries of a list or mapping, or one for a word. Nothing if `text` is nested or broken.
std::optional<std::vector<Item>> items_in(std::string_view text, Dialect dialect = Dialect::Yaml);

/// Takes a string off the front of `text`, which begins with its quotation mark.
std::optional<std::string> take_quoted(std::string_view& text, Dialect dialect);

} // namespace npu::yaml
