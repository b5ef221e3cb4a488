#pragma once

#include "backends/dnndk/kernel.h"
#include "backends/dnndk/n2cube.h"

namespace npu::dnndk {

/// Opens the DPU, once for the life of the process: closing it would cut off every other model.
void open_device(ErrorMode mode);

/// `folder` holds the kernel's file under the name that n2cube looks for.
std::unique_ptr<Model> open_model(Kernel kernel, const std::string& folder);

} // namespace npu::dnndk
