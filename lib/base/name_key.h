#pragma once

#include <string>
#include <string_view>

namespace npu {

/// What same_name() compares, for looking names up in a map. It lacks hyphens, underscores, spaces
/// and the case of A to Z, and has one form for accents, which macOS stores apart from letters.
std::string name_key(std::string_view name);

} // namespace npu
