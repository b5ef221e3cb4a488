#pragma once

#include <string>

namespace npu {

/// A folder of recorded tensors is a model too. This file in it names them.
inline constexpr char kDumpIndex[] = "dump.json";

/// The file that `model` stands for. Throws for what a failed download leaves, whatever the format.
std::string find_model_file(const std::string& model);

} // namespace npu
