#pragma once

#include "npu/results.h"

namespace npu {

/// The name of what a model has read. Along a track, it is settled by vote.
inline constexpr char kTextAttribute[] = "text";

/// For people: a text as it is, and numbers rounded. Of a long list, only the first few.
std::string value_text(const Attribute& attribute);

} // namespace npu
