#pragma once

#include <string>
#include <vector>

// Side files in JSON. The parser is a module, which loads only for a model that has one.

namespace npu::json {

/// A string, a number or a truth value.
struct Value {
    /// The keys and indices that lead to it, such as "/labels/3/name".
    std::string path;
    std::string text;
};

/// In the file's order. Throws if it is not JSON.
std::vector<Value> read_values(const std::string& path);

} // namespace npu::json

/// What the module exports. It fills `problem` if the text is not JSON.
extern "C" __attribute__((visibility("default"))) void
npu_parse_json(const std::string& text, std::vector<npu::json::Value>& values,
               std::string& problem);
