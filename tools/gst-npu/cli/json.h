#pragma once

#include <nlohmann/json.hpp>

#include "cli/output.h"

// Slow to compile, so it is for source files that build JSON, and for no header.

namespace npu::cli {

using Json = nlohmann::ordered_json;

/// Null in place of an empty text or list.
template <typename T>
Json or_null(const T& value) {
    return value.empty() ? Json() : Json(value);
}

/// On one line unless it is indented. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The answer to --json.
inline void print_json(const Json& document) {
    print_raw(json_text(document, 2) + "\n");
}

} // namespace npu::cli
