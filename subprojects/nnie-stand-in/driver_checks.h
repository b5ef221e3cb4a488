#pragma once

#include <string>

#include "interface.h"

namespace stand_in {

uint32_t core_count();

/// What the kernel driver would hold against a buffer, or nothing.
std::string fault_in(const Memory& buffer, uint64_t least_size, const std::string& name);

/// What it would hold against a call of Forward, or nothing.
std::string fault_in(const Blob* inputs, const Model& model, const Blob* outputs,
                     const Control& control);

} // namespace stand_in
