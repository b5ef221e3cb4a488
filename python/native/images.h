#pragma once

#include "native/gil.h"
#include "npu/pipeline.h"

namespace npu::python {

/// An image whose pixels stay as long as it does. Any thread may drop it.
struct HeldImage {
    Image image;
    std::shared_ptr<const void> owner;
};

void bind_images(py::module_& module);

} // namespace npu::python
