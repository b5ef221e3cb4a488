#pragma once

#include "model/backend.h"

namespace npu::dnndk {

/// A tensor as n2cube finds it: by its node, and its place among that node's inputs or outputs.
struct Port {
    std::string node;
    int index = 0;
    int pixel_stride = 0; ///< Bytes; 0 where the file does not tell, and the pixels are dense.

    std::string name() const;
};

/// A network in the file that DNNDK's compiler writes, or in a library linked from such files.
struct Kernel {
    std::string path;
    std::string name;
    Port input;
    std::vector<Port> outputs;
    Signature signature;
};

Kernel read_kernel(const ModelFile& file);

/// The int8 HWC tensor at a port.
TensorInfo tensor_at(const Port& port, int height, int width, int channels, Quantization);

} // namespace npu::dnndk
