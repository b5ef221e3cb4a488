#include <algorithm>

#include "native/arrays.h"
#include "native/results.h"

namespace npu::python {

namespace {

constexpr int kMaxDepth = 16;

[[noreturn]] void refuse(PyObject* kind, const char* what, const std::string& wanted,
                         py::handle given) {
    PyErr_Format(kind, "A decoder gave %.200R as %s. Give %s.", given.ptr(), what, wanted.c_str());
    throw py::error_already_set();
}

void expect(py::handle given, const char* class_name, const char* what) {
    if (!py::isinstance(given, class_named(class_name)))
        refuse(PyExc_TypeError, what, concat("a gst_npu.", class_name), given);
}

template <typename Number>
Number number_from(py::handle given, const char* what) {
    try {
        if (std::is_floating_point_v<Number> || PyIndex_Check(given.ptr()))
            return given.cast<Number>();
    } catch (const py::cast_error&) {
    }
    refuse(PyExc_TypeError, what, std::is_integral_v<Number> ? "a whole number" : "a number",
           given);
}

std::string text_from(py::handle given, const char* what) {
    if (!py::isinstance<py::str>(given))
        refuse(PyExc_TypeError, what, "a str", given);
    return py::reinterpret_borrow<py::str>(given);
}

/// Any nested sequence or array, as dense items of one type.
template <typename Item>
struct Dense {
    Dense(py::handle given, const char* dtype) {
        const py::buffer_info buffer =
            py::buffer(numpy().attr("asarray")(given, dtype, "C")).request();
        shape = buffer.shape;
        items.assign(static_cast<Item*>(buffer.ptr), static_cast<Item*>(buffer.ptr) + buffer.size);
    }

    std::vector<py::ssize_t> shape;
    std::vector<Item> items;
};

std::vector<float> floats_from(py::handle given, const char* what) {
    Dense<float> dense(given, "float32");
    if (dense.shape.size() != 1)
        refuse(PyExc_ValueError, what, "a flat list of numbers", given);
    return std::move(dense.items);
}

Box box_from(py::handle given) {
    const auto corners = floats_from(given, "a box");
    if (corners.size() != 4)
        refuse(PyExc_ValueError, "a box", "x1, y1, x2 and y2", given);
    return {corners[0], corners[1], corners[2], corners[3]};
}

Quad corners_from(py::handle given) {
    const auto [shape, items] = Dense<float>(given, "float32");
    if (shape != std::vector<py::ssize_t>{4, 2})
        refuse(PyExc_ValueError, "corners", "four rows of x and y", given);
    Quad corners;
    for (size_t index = 0; index < corners.size(); ++index)
        corners[index] = {items[2 * index], items[2 * index + 1]};
    return corners;
}

std::vector<Keypoint> keypoints_from(py::handle given) {
    const auto [shape, items] = Dense<float>(given, "float32");
    if (shape.size() != 2 || (shape[1] != 2 && shape[1] != 3))
        refuse(PyExc_ValueError, "keypoints", "rows of x and y, or of x, y and a score", given);
    std::vector<Keypoint> keypoints;
    for (size_t at = 0; at < items.size(); at += shape[1])
        keypoints.push_back({{items[at], items[at + 1]}, shape[1] == 3 ? items[at + 2] : 1});
    return keypoints;
}

template <typename Read>
auto each_of(py::handle owner, const char* field, Read read) {
    std::vector<decltype(read(owner))> all;
    for (const py::handle item : py::iter(owner.attr(field)))
        all.push_back(read(item));
    return all;
}

Segmentation class_map_from(py::handle given, int usual_background) {
    expect(given, "Segmentation", "a mask or a segmentation");
    const py::object ids = numpy().attr("asarray")(given.attr("ids"));
    auto [shape, items] = Dense<uint8_t>(ids.attr("astype")("uint8"), "uint8");
    if (shape.size() != 2 || items.empty() || ids.attr("min")() < py::int_(0) ||
        ids.attr("max")() >= py::int_(ClassMap::kMaxClasses) ||
        py::str(ids.attr("dtype").attr("kind")).equal(py::str("f")))
        refuse(PyExc_ValueError, "ids", "rows of whole numbers from 0 to 255", ids);

    auto labels = each_of(given, "labels", [](py::handle l) { return text_from(l, "a label"); });
    if (labels.empty()) {
        const int highest = *std::max_element(items.begin(), items.end());
        for (int id = 0; id <= std::max(highest, 1); ++id)
            labels.push_back(concat(id));
    }
    const py::object background = given.attr("background");
    ClassMap map{{static_cast<int>(shape[1]), static_cast<int>(shape[0])},
                 std::move(items),
                 std::make_shared<std::vector<std::string>>(std::move(labels)),
                 background.is_none() ? usual_background
                                      : number_from<int>(background, "a background")};
    return {std::make_shared<ClassMap>(std::move(map)), box_from(given.attr("box"))};
}

Segmentation segmentation_from(py::handle given) {
    return class_map_from(given, -1);
}

Classification class_and_score_from(py::handle given) {
    return {number_from<int>(given.attr("class_id"), "a class_id"),
            text_from(given.attr("label"), "a label"),
            number_from<float>(given.attr("score"), "a score")};
}

Classification classification_from(py::handle given) {
    expect(given, "Classification", "a class");
    return class_and_score_from(given);
}

Embedding embedding_from(py::handle given) {
    expect(given, "Embedding", "an embedding");
    return {floats_from(given.attr("values"), "an embedding's values")};
}

Attribute attribute_from(py::handle given) {
    expect(given, "Attribute", "an attribute");
    Attribute attribute{text_from(given.attr("name"), "a name"), 0.F,
                        number_from<float>(given.attr("score"), "a score")};
    const py::object value = given.attr("value");
    if (py::isinstance<py::str>(value))
        attribute.value = text_from(value, "a value");
    else if (numpy().attr("ndim")(value).cast<int>() == 0)
        attribute.value = number_from<float>(value, "a value");
    else
        attribute.value = floats_from(value, "a value");
    return attribute;
}

Object object_from(py::handle given, int depth) {
    if (depth > kMaxDepth)
        refuse(PyExc_ValueError, "the depth of an object", "none that contains itself",
               py::int_(depth));
    expect(given, "Object", "an object");
    Object object{class_and_score_from(given), box_from(given.attr("box"))};
    if (const py::object corners = given.attr("corners"); !corners.is_none())
        object.corners = corners_from(corners);
    if (const py::object keypoints = given.attr("keypoints"); !keypoints.is_none())
        object.keypoints = keypoints_from(keypoints);
    if (const py::object mask = given.attr("mask"); !mask.is_none())
        object.mask = class_map_from(mask, 0);
    object.objects =
        each_of(given, "objects", [&](py::handle inner) { return object_from(inner, depth + 1); });
    object.classes = each_of(given, "classes", classification_from);
    object.embeddings = each_of(given, "embeddings", embedding_from);
    object.attributes = each_of(given, "attributes", attribute_from);
    return object;
}

} // namespace

Results results_from_python(py::handle results) {
    Results found;
    found.objects =
        each_of(results, "objects", [](py::handle outer) { return object_from(outer, 1); });
    found.classes = each_of(results, "classes", classification_from);
    found.embeddings = each_of(results, "embeddings", embedding_from);
    found.segmentations = each_of(results, "segmentations", segmentation_from);
    found.attributes = each_of(results, "attributes", attribute_from);
    return found;
}

} // namespace npu::python
