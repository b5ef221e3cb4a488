#pragma once

#include "native/gil.h"
#include "npu/settings.h"

namespace npu::python {

/// From a dict of texts.
Settings settings_from(const py::dict& texts, Source source);

void bind_decoders(py::module_& module);

} // namespace npu::python
