#pragma once

#include "native/gil.h"
#include "npu/outputs.h"

// NumPy is reached through Python's buffer protocol alone, so that one build serves each version.

namespace npu::python {

/// A class of the package gst_npu. `name` must be a literal.
py::handle class_named(const char* name);
py::handle numpy();

/// A read-only array over memory that `owner` keeps alive. Strides are in bytes.
py::object view_of(std::shared_ptr<const void> owner, const void* data, const char* dtype,
                   const Dims& shape, const Dims& strides, size_t item_size);
/// A read-only array of rows, or a flat one if `columns` is 0.
py::object copy_of_floats(const void* floats, size_t count, size_t columns = 0);

/// The gst_npu.Outputs, whose arrays keep `outputs` alive.
py::object to_python(const std::shared_ptr<const Outputs>& outputs);
py::tuple tuple_of(const Dims& dims);
/// Bytes that are not UTF-8, as a file's name may have, come out as in os.fsdecode().
py::str text_to_python(std::string_view text);

void bind_arrays(py::module_& module);

} // namespace npu::python
