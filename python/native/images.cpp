#include "native/images.h"

#include <algorithm>

#include "base/text.h"
#include "native/arrays.h"
#include "native/results.h"

namespace npu::python {

namespace {

const FormatInfo& format_named(const std::string& name) {
    std::vector<const char*> names;
    for (const FormatInfo& format : pixel_formats()) {
        if (name == format.name)
            return format;
        names.push_back(format.name);
    }
    throw py::value_error(
        concat("The format is \"", name, "\". Use one of ", join(names, ", "), "."));
}

int sample_size(const FormatInfo& format) {
    return format.is_deep() ? 2 : 1;
}

/// Rows, columns and, where a pixel has several samples, those.
Dims shape_of(const FormatInfo& format, const Size& size, int plane) {
    const Component& first = *std::find_if(format.components.begin(), format.components.end(),
                                           [&](const Component& c) { return c.plane == plane; });
    const Size bytes = plane_size(format.format, size, plane);
    Dims shape{bytes.height, plane == 0 ? size.width : bytes.width / first.step};
    if (first.step > sample_size(format))
        shape.push_back(first.step / sample_size(format));
    return shape;
}

py::list plane_shapes(const std::string& name, int width, int height) {
    const FormatInfo& format = format_named(name);
    py::list shapes;
    for (int plane = 0; plane < format.plane_count; ++plane)
        shapes.append(tuple_of(shape_of(format, {width, height}, plane)));
    return shapes;
}

/// Each plane is rows of bytes.
HeldImage borrow(const std::string& name, int width, int height, const py::tuple& planes) {
    const FormatInfo& format = format_named(name);
    Image image{format.format, {width, height}, {}, kBt601};
    py::list views;
    for (int index = 0; index < format.plane_count; ++index) {
        const py::memoryview view{py::object(planes[index])};
        const Py_buffer& rows = *PyMemoryView_GET_BUFFER(view.ptr());
        const Size bytes = plane_size(image.format, image.size, index);
        if (rows.ndim != 2 || rows.shape[0] != bytes.height || rows.shape[1] != bytes.width ||
            (bytes.width > 1 && rows.strides[1] != 1))
            throw py::value_error(concat("Plane ", index, " of a ", image.size, " ", name,
                                         " image needs ", bytes.height, " rows of ", bytes.width,
                                         " bytes."));
        image.planes[index] = {static_cast<uint8_t*>(rows.buf),
                               bytes.height > 1 ? rows.strides[0] : bytes.width};
        views.append(view);
    }
    check_image(image);
    return {image, keep(std::move(views))};
}

py::tuple planes_of(const HeldImage& held) {
    const FormatInfo& format = info_of(held.image.format);
    const int sample = sample_size(format);
    py::tuple planes(format.plane_count);
    for (int index = 0; index < format.plane_count; ++index) {
        const Plane& plane = held.image.planes[index];
        const Dims shape = shape_of(format, held.image.size, index);
        const Dims strides = shape.size() == 2 ? Dims{plane.stride, sample}
                                               : Dims{plane.stride, shape[2] * sample, sample};
        planes[index] = view_of(held.owner, plane.data, format.is_deep() ? "<u2" : "uint8", shape,
                                strides, sample);
    }
    return planes;
}

HeldImage image_in(const Frame& frame) {
    HeldImage held{{}, std::make_shared<Frame>(frame)};
    // Mapping may wait for a device.
    without_gil([&] { held.image = frame.image(); });
    return held;
}

py::tuple tensors_of(const Frame& frame) {
    py::list all;
    for (Outputs& outputs : frame.tensors())
        all.append(to_python(std::make_shared<const Outputs>(std::move(outputs))));
    return py::tuple(all);
}

py::object pts_of(const Frame& frame) {
    const auto pts = frame.pts();
    return pts ? py::object(py::float_(std::chrono::duration<double>(*pts).count())) : py::none();
}

} // namespace

void bind_images(py::module_& module) {
    module.def("plane_shapes", plane_shapes);
    module.def("sample_size",
               [](const std::string& name) { return sample_size(format_named(name)); });

    py::class_<HeldImage>(module, "Image")
        .def(py::init(&borrow))
        .def("format", [](const HeldImage& held) { return info_of(held.image.format).name; })
        .def("planes", planes_of);

    py::class_<Frame>(module, "Frame")
        .def("results", [](const Frame& frame) { return to_python(frame.results()); })
        .def("tensors", tensors_of)
        .def("image", image_in)
        .def("pts", pts_of)
        .def("size", [](const Frame& frame) {
            return class_named("Size")(frame.size().width, frame.size().height);
        });
}

} // namespace npu::python
