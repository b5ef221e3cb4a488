#pragma once

#include <memory>

#include "base/file.h"
#include "npu/tensor.h"

// NumPy's file format for one array.

namespace npu {

/// A tensor in a file, which stays mapped for as long as a copy of this lives.
struct StoredTensor {
    TensorInfo info;
    std::shared_ptr<const MappedFile> file;
    const std::byte* data = nullptr;

    TensorView view() const { return {&info, data}; }
};

/// Takes the types of DataType, little-endian, in C or Fortran order. The tensor's name is empty.
StoredTensor read_npy(const std::string& path);

/// What write_npy() makes of a tensor: no padding, and float32 for bfloat16, which NumPy lacks.
TensorInfo as_stored(const TensorInfo& info);

void write_npy(const std::string& path, const TensorView& tensor);

} // namespace npu
