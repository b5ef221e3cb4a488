#pragma once

#include <nlohmann/json.hpp>

#include "cli/output.h"

// Slow to compile, so it is for source files that build JSON, and for no header.

namespace npu::cli {

using Json = nlohmann::ordered_json;

/// The answer to --json. Bytes that are not UTF-8 become U+FFFD.
inline void print_json(const Json& document) {
    print_raw(document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

} // namespace npu::cli
