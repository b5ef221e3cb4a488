#pragma once

#include "native/gil.h"
#include "npu/results.h"

// In Python, results are the plain dataclasses of _results.py.

namespace npu::python {

py::object to_python(const Results& results);

/// The parts that a decoder may give. A wrong type raises TypeError or ValueError.
Results results_from_python(py::handle results);

} // namespace npu::python
