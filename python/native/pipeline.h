#pragma once

#include "native/gil.h"

namespace npu::python {

void bind_pipeline(py::module_& module);

} // namespace npu::python
