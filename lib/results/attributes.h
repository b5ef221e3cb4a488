#pragma once

#include "npu/results.h"

namespace npu {

/// For people: a text as it is, and numbers rounded. Of a long list, only the first few.
std::string value_text(const Attribute& attribute);

} // namespace npu
