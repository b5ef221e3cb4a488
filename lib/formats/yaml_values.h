#pragma once

#include "formats/bracket_list.h"

// Class names and Ultralytics' data.yaml. The parser is a module, which a board need not have.

namespace npu::yaml {

/// A key at the top level.
struct Entry {
    std::string key;
    /// Of a list or a mapping of words, or one for a word. Nothing if it is nested deeper.
    std::optional<std::vector<ListItem>> items;
};

class Document {
public:
    /// Throws if it is not YAML. `origin` begins the error.
    Document(const std::string& text, const std::string& origin);

    /// Null if there is no such key, in any letter case.
    const Entry* find(std::string_view key) const;

private:
    std::vector<Entry> entries_;
};

bool has_extension(const std::string& path);

} // namespace npu::yaml

/// What the module exports. It fills `problem` if the text is not YAML.
extern "C" __attribute__((visibility("default"))) void
npu_parse_yaml(const std::string& text, std::vector<npu::yaml::Entry>& entries,
               std::string& problem);
