#pragma once

#include <random>
#include <string>
#include <string_view>

namespace npu::fuzz {

/// Changes one field at any depth, and keeps the lengths around it right, which a change of bytes
/// hardly ever does.
std::string mutate_protobuf(std::string_view message, std::minstd_rand& random);

} // namespace npu::fuzz
