#pragma once

#include "npu/decoder.h"

namespace npu {

/// Adds a decoder that is part of the program, as if it were a module. `origin` stands for the
/// module's file in messages. The factory must last as long as the process.
void add_program_decoder(const DecoderFactory& factory, const std::string& origin);

} // namespace npu
