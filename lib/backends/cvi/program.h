#pragma once

#include "model/backend.h"

namespace npu::cvi {

/// One network of a cvimodel, as the file describes it.
struct Program {
    std::string chip;
    Signature signature;
    size_t input_item_size = 0; ///< Bytes from one slot's picture to the next.
};

Program read_program(const ModelFile& file);

} // namespace npu::cvi
