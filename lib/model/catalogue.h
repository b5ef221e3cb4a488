#pragma once

#include <cstdint>

#include "base/keys.h"
#include <cstdint>

#include "model/statements.h"

namespace npu {

/// Tells a model file from any other: the first 64 bits of its SHA-256.
uint64_t fingerprint_of(const std::string& path);

/// What is known of a stock model that has no side file, or nothing for any other. Throws for one
/// that does not take a picture.
Statements look_up(const std::string& path, const Keys& keys);

} // namespace npu
