#pragma once

#include "boards/board.h"
#include "boards/ledger.h"

namespace npu::board::sophgo {

std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings);

void destroy_left_encoder(const Possession& encoder);

} // namespace npu::board::sophgo
