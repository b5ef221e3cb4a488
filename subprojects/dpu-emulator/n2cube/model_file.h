#pragma once

#include <string>

namespace dpu_emulator {

/// A section of the library that n2cube would find for a kernel. Empty if either is missing.
std::string find_section(const std::string& prefix, const std::string& kernel, const char* kind);

} // namespace dpu_emulator
