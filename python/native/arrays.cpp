#include "native/arrays.h"

#include <algorithm>
#include <map>

namespace npu::python {

namespace {

struct Memory {
    std::shared_ptr<const void> owner;
    const void* data;
    py::ssize_t size;
};

/// NumPy has no bfloat16, so those come as their bits.
const char* dtype_of(DataType type) {
    return type == DataType::BFloat16 ? "uint16" : name_of(type);
}

py::tuple tuple_of(const Rect& rect) {
    return py::make_tuple(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height);
}

/// Outputs::to_frame() as the steps in x and y and the origin, for NumPy to apply.
py::object matrix_of(const Outputs& outputs) {
    const float far = std::max({outputs.input_size.width, outputs.input_size.height, 1});
    const Point origin = outputs.to_frame(Point{});
    const auto step = [&](const Point& towards) {
        const Point end = outputs.to_frame(towards);
        return Point{(end.x - origin.x) / far, (end.y - origin.y) / far};
    };
    const Point rows[] = {step({far, 0}), step({0, far}), origin};
    return copy_of_floats(rows, 6, 2);
}

} // namespace

// These caches are guarded by the GIL, and last as long as the process.

py::handle class_named(const char* name) {
    static auto& classes = *new std::map<const char*, py::object>();
    py::object& found = classes[name];
    if (!found)
        found = py::module_::import("gst_npu").attr(name);
    return found;
}

py::handle numpy() {
    static py::handle module;
    if (!module)
        module = py::module_::import("numpy").release();
    return module;
}

py::tuple tuple_of(const Dims& dims) {
    py::tuple tuple(dims.size());
    for (size_t index = 0; index < dims.size(); ++index)
        tuple[index] = dims[index];
    return tuple;
}

py::str text_to_python(std::string_view text) {
    PyObject* made = PyUnicode_DecodeUTF8(text.data(), text.size(), "surrogateescape");
    if (!made)
        throw py::error_already_set();
    return py::reinterpret_steal<py::str>(made);
}

py::object view_of(std::shared_ptr<const void> owner, const void* data, const char* dtype,
                   const Dims& shape, const Dims& strides, size_t item_size) {
    py::ssize_t size = item_size;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        size += (shape[axis] - 1) * strides[axis];
    if (std::count(shape.begin(), shape.end(), 0) > 0)
        return numpy().attr("ndarray")(tuple_of(shape), dtype, py::bytes());
    return numpy().attr("ndarray")(tuple_of(shape), dtype, Memory{std::move(owner), data, size}, 0,
                                   tuple_of(strides));
}

py::object copy_of_floats(const void* floats, size_t count, size_t columns) {
    static py::handle ndarray;
    static py::handle float32;
    if (!float32) {
        ndarray = py::object(numpy().attr("ndarray")).release();
        float32 = numpy().attr("dtype")("float32").release();
    }
    const py::bytes copy(static_cast<const char*>(floats), count * sizeof(float));
    if (columns == 0)
        return ndarray(count, float32, copy);
    return ndarray(py::make_tuple(count / columns, columns), float32, copy);
}

py::object to_python(const std::shared_ptr<const Outputs>& outputs) {
    py::list tensors;
    for (const auto& [info, data] : outputs->tensors) {
        tensors.append(
            class_named("Tensor")(text_to_python(info->name), name_of(info->type),
                                  view_of(outputs, data, dtype_of(info->type), info->shape,
                                          info->strides, size_of(info->type)),
                                  info->quantization.scale, info->quantization.zero_point));
    }
    return class_named("Outputs")(
        py::tuple(tensors),
        class_named("Size")(outputs->input_size.width, outputs->input_size.height),
        class_named("Box")(*tuple_of(outputs->placement.source)), matrix_of(*outputs));
}

void bind_arrays(py::module_& module) {
    py::class_<Memory>(module, "_Memory", py::buffer_protocol()).def_buffer([](Memory& memory) {
        return py::buffer_info(static_cast<const uint8_t*>(memory.data), memory.size);
    });
}

} // namespace npu::python
