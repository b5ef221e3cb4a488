#include <unordered_map>

#include "native/arrays.h"
#include "native/results.h"

namespace npu::python {

namespace {

static_assert(sizeof(Point) == 2 * sizeof(float) && sizeof(Keypoint) == 3 * sizeof(float));

py::object owned(PyObject* made) {
    if (!made)
        throw py::error_already_set();
    return py::reinterpret_steal<py::object>(made);
}

PyTypeObject* type_named(const char* name) {
    return reinterpret_cast<PyTypeObject*>(class_named(name).ptr());
}

/// An instance of a NamedTuple.
template <typename... Numbers>
py::object named_tuple(const char* name, Numbers... numbers) {
    PyTypeObject* type = type_named(name);
    py::object tuple = owned(type->tp_alloc(type, sizeof...(numbers)));
    py::ssize_t index = 0;
    for (py::object item : {py::cast(numbers)...})
        PyTuple_SET_ITEM(tuple.ptr(), index++, item.release().ptr());
    return tuple;
}

template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
py::object convert(Number number) {
    return py::cast(number);
}

py::object convert(py::object object) {
    return object;
}

py::object convert(const std::string& text) {
    return text_to_python(text);
}

py::object convert(std::chrono::nanoseconds time) {
    return py::float_(std::chrono::duration<double>(time).count());
}

py::object convert(const Box& box) {
    return named_tuple("Box", box.x1, box.y1, box.x2, box.y2);
}

py::object convert(const std::vector<float>& values) {
    return copy_of_floats(values.data(), values.size());
}

py::object convert(const std::vector<Point>& points) {
    return copy_of_floats(points.data(), 2 * points.size(), 2);
}

py::object convert(const Quad& corners) {
    return copy_of_floats(corners.data(), 2 * corners.size(), 2);
}

py::object convert(const std::vector<Keypoint>& keypoints) {
    return copy_of_floats(keypoints.data(), 3 * keypoints.size(), 3);
}

py::object convert(const Attribute& attribute);
py::object convert(const Classification& found);
py::object convert(const Embedding& embedding);
py::object convert(const Event& event);
py::object convert(const Histogram& histogram);
py::object convert(const Object& object);
py::object convert(const Segmentation& segmentation);
py::object convert(const SourceFrame& frame);
py::object convert(const StageReport& report);
py::object convert(const Stay& stay);
py::object convert(const Zone& zone);

template <typename Item>
py::object convert(const std::vector<Item>& items) {
    py::object tuple = owned(PyTuple_New(items.size()));
    for (size_t index = 0; index < items.size(); ++index)
        PyTuple_SET_ITEM(tuple.ptr(), index, convert(items[index]).release().ptr());
    return tuple;
}

/// Fills a dataclass without its __init__, which would be most of a frame's cost. A field that is
/// not set reads as the default, which the class holds.
class Record {
public:
    explicit Record(const char* name)
        : object_(owned(PyBaseObject_Type.tp_new(type_named(name), py::tuple().ptr(), nullptr))) {}

    template <typename Value>
    Record& set(const char* field, const Value& value) {
        return store(field, convert(value));
    }
    template <typename Value>
    Record& set(const char* field, const std::optional<Value>& value) {
        return value ? set(field, *value) : *this;
    }
    template <typename List>
    Record& set_any(const char* field, const List& items) {
        return items.empty() ? *this : set(field, items);
    }
    Record& flag(const char* field, bool is_on) { return is_on ? set(field, true) : *this; }

    py::object done() { return std::move(object_); }

private:
    Record& store(const char* field, const py::object& value) {
        static auto& names = *new std::unordered_map<const char*, py::object>();
        py::object& name = names[field];
        if (!name)
            name = owned(PyUnicode_InternFromString(field));
        if (PyObject_GenericSetAttr(object_.ptr(), name.ptr(), value.ptr()) != 0)
            throw py::error_already_set();
        return *this;
    }

    py::object object_;
};

Record classified(const char* name, const Classification& found) {
    Record record(name);
    record.set("class_id", found.class_id)
        .set("score", found.score)
        .set_any("label", found.label)
        .set_any("stage", found.stage);
    return record;
}

py::object convert(const Classification& found) {
    return classified("Classification", found).done();
}

py::object convert(const Embedding& embedding) {
    return Record("Embedding").set("values", embedding.values).set("stage", embedding.stage).done();
}

py::object convert(const Attribute& attribute) {
    return Record("Attribute")
        .set("name", attribute.name)
        .set("value", std::visit([](const auto& value) { return convert(value); }, attribute.value))
        .set("score", attribute.score)
        .set("stage", attribute.stage)
        .done();
}

py::object convert(const Stay& stay) {
    return Record("Stay").set("zone", stay.zone).set("dwell", stay.dwell).done();
}

py::object convert(const Segmentation& segmentation) {
    const ClassMap& map = *segmentation.map;
    const auto [width, height] = map.size;
    Record record("Segmentation");
    if (map.labels)
        record.set("labels", *map.labels);
    if (map.background >= 0)
        record.set("background", map.background);
    return record
        .set("ids",
             view_of(segmentation.map, map.ids.data(), "uint8", {height, width}, {width, 1}, 1))
        .set("box", segmentation.box)
        .set("stage", segmentation.stage)
        .done();
}

py::object convert(const Object& object) {
    return classified("Object", object)
        .set("box", object.box)
        .set("id", object.id)
        .set("corners", object.corners)
        .set_any("keypoints", object.keypoints)
        .set("mask", object.mask)
        .set("track_id", object.track_id)
        .flag("predicted", object.predicted)
        .flag("hidden", object.hidden)
        .set("came_from", object.came_from)
        .set_any("trail", object.trail)
        .set_any("stays", object.stays)
        .set_any("objects", object.objects)
        .set_any("classes", object.classes)
        .set_any("embeddings", object.embeddings)
        .set_any("attributes", object.attributes)
        .done();
}

py::object convert(const Histogram& histogram) {
    const auto bins = std::make_shared<std::vector<uint32_t>>(histogram.bins);
    const int64_t count = bins->size();
    return Record("Histogram")
        .set("channel", histogram.channel)
        .set("bins", view_of(bins, bins->data(), "uint32", {count}, {4}, 4))
        .done();
}

std::string name_of(Zone::Kind kind) {
    switch (kind) {
    case Zone::Kind::Area:
        return "area";
    case Zone::Kind::Line:
        return "line";
    case Zone::Kind::Ignored:
        break;
    }
    return "ignored";
}

py::object convert(const Zone& zone) {
    return Record("Zone")
        .set("name", zone.name)
        .set("kind", name_of(zone.kind))
        .set("points", zone.points)
        .set("inside", zone.inside)
        .set("count_in", zone.in)
        .set("count_out", zone.out)
        .done();
}

std::string name_of(Event::Kind kind) {
    switch (kind) {
    case Event::Kind::Enter:
        return "enter";
    case Event::Kind::Leave:
        return "leave";
    case Event::Kind::Cross:
        return "cross";
    case Event::Kind::Loiter:
        return "loiter";
    case Event::Kind::Covered:
        return "covered";
    case Event::Kind::Blinded:
        return "blinded";
    case Event::Kind::Frozen:
        return "frozen";
    case Event::Kind::Restored:
        break;
    }
    return "restored";
}

py::object convert(const Event& event) {
    return Record("Event")
        .set("kind", name_of(event.kind))
        .set("id", event.id)
        .set("zone", event.zone)
        .set("track_id", event.track_id)
        .set("class_id", event.class_id)
        .set("label", event.label)
        .flag("inwards", event.inwards)
        .set("dwell", event.dwell)
        .set_any("snapshot", event.snapshot)
        .set_any("clip", event.clip)
        .done();
}

py::object convert(const SourceFrame& frame) {
    Record record("SourceFrame");
    if (frame.pts_ns)
        record.set("pts", std::chrono::nanoseconds(*frame.pts_ns));
    return record.set("number", frame.number)
        .set("size", named_tuple("Size", frame.size.width, frame.size.height))
        .done();
}

py::object convert(const StageReport& report) {
    return Record("StageReport")
        .set("name", report.name)
        .set("inferred", report.inferred)
        .flag("tracked", report.tracked)
        .flag("refines", report.refines)
        .flag("rested", report.rested)
        .set("late_from", report.late_from)
        .set("dropped", report.dropped)
        .set("preprocess_time", report.preprocess_time)
        .set("infer_time", report.infer_time)
        .set("decode_time", report.decode_time)
        .done();
}

} // namespace

py::object to_python(const Results& results) {
    return Record("Results")
        .set_any("objects", results.objects)
        .set_any("classes", results.classes)
        .set_any("embeddings", results.embeddings)
        .set_any("segmentations", results.segmentations)
        .set_any("attributes", results.attributes)
        .set_any("histograms", results.histograms)
        .set_any("zones", results.zones)
        .set_any("events", results.events)
        .set_any("stages", results.stages)
        .set("inferred", results.inferred())
        .done();
}

} // namespace npu::python
