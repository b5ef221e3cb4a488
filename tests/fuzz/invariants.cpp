#include "fuzz/invariants.h"

#include <algorithm>
#include <cmath>

#include <glib.h>

#include "decoders/choice.h"
#include "decoders/yolo/readings.h"
#include "fuzz/target.h"
#include "model/input_format.h"
#include "model/metadata.h"

namespace npu::fuzz {

namespace {

using yolo::Field;

template <typename Range>
bool are_finite(const Range& values) {
    return std::all_of(values.begin(), values.end(), [](float v) { return std::isfinite(v); });
}

bool is_finite(const Box& box) {
    return are_finite(std::array{box.x1, box.y1, box.x2, box.y2});
}

bool lies_in(const Point& point, const Rect& area) {
    return point.x >= area.x && point.x <= area.x + area.width && point.y >= area.y &&
           point.y <= area.y + area.height;
}

void check_field(const Field& field, const Size& cells, const Signature& signature) {
    NPU_REQUIRE(field.channels >= 0 && cells.width >= 0 && cells.height >= 0);
    if (field.channels == 0 || cells.width == 0 || cells.height == 0)
        return;
    const TensorInfo& tensor = signature.outputs.at(field.output);
    const int64_t last = field.offset + (field.channels - 1) * field.channel_stride +
                         (cells.height - 1) * field.row_stride +
                         (cells.width - 1) * field.column_stride;
    NPU_REQUIRE(field.offset >= 0 && last + size_of(tensor.type) <= tensor.byte_size());
}

void check_head(const yolo::Head& head, const Signature& signature) {
    for (const yolo::Grid& grid : head.grids) {
        NPU_REQUIRE(grid.box.channels >= 4 && grid.classes.channels >= 1);
        for (const Field& field :
             {grid.box, grid.classes, grid.extras, grid.objectness.value_or(Field())})
            check_field(field, {grid.columns, grid.rows}, signature);
    }
    check_field(head.prototypes.field, head.prototypes.size, signature);
}

/// Preprocessing writes wherever the format says.
void check_input(const InputFormat& input, const TensorInfo& tensor) {
    NPU_REQUIRE(input.channels == 1 || input.channels == 3);
    NPU_REQUIRE(std::max(input.size.width, input.size.height) <= kMaxInputSide);
    const bool is_packed = input.layout == InputLayout::Packed;
    const size_t row = input.size.width * size_of(input.type) * (is_packed ? input.channels : 1);
    NPU_REQUIRE(input.row_stride >= row);
    NPU_REQUIRE(is_packed || input.plane_stride >= input.size.height * input.row_stride);
    if (input.layout == InputLayout::NV12 || input.layout == InputLayout::NV21)
        NPU_REQUIRE(size_of(input.type) == 1 && input.channels == 3);
    NPU_REQUIRE(tensor.element_count() >=
                int64_t{input.size.width} * input.size.height * input.channels);
}

void check_class(const Classification& found) {
    NPU_REQUIRE(found.class_id >= 0 && std::isfinite(found.score) && is_utf8(found.label));
}

void check_segmentation(const Segmentation& segmentation) {
    const ClassMap& map = *segmentation.map;
    NPU_REQUIRE(is_finite(segmentation.box) && !segmentation.box.empty());
    NPU_REQUIRE(map.size.width > 0 && map.size.height > 0);
    NPU_REQUIRE(map.ids.size() == static_cast<size_t>(map.size.width) * map.size.height);
    NPU_REQUIRE(*std::max_element(map.ids.begin(), map.ids.end()) < map.labels->size());
}

void check_object(const Object& object, const Rect& area) {
    const Box& box = object.box;
    check_class(object);
    NPU_REQUIRE(object.score > 0 && object.score <= 1);
    NPU_REQUIRE(!box.empty() && lies_in({box.x1, box.y1}, area) && lies_in({box.x2, box.y2}, area));
    for (const Point& corner : object.corners.value_or(Quad()))
        NPU_REQUIRE(std::isfinite(corner.x + corner.y));
    for (const Keypoint& keypoint : object.keypoints)
        NPU_REQUIRE(lies_in(keypoint.at, area) && keypoint.score >= 0 && keypoint.score <= 1);
    if (object.mask)
        check_segmentation(*object.mask);
}

} // namespace

bool is_utf8(std::string_view text) {
    return text.empty() || g_utf8_validate(text.data(), text.size(), nullptr);
}

void check_tensor(const TensorInfo& tensor) {
    NPU_REQUIRE(tensor.strides.size() == tensor.shape.size());
    NPU_REQUIRE(tensor.quantization.scale > 0 && std::isfinite(tensor.quantization.scale));
    double count = 1;
    for (const int64_t size : tensor.shape) {
        NPU_REQUIRE(size >= kDynamic);
        count *= std::max<int64_t>(size, 1);
    }
    NPU_REQUIRE(count <= 0x1p31);
}

void check_statements(const Statements& stated) {
    if (stated.labels) {
        NPU_REQUIRE(!stated.labels->names.empty());
        for (const std::string& name : stated.labels->names)
            NPU_REQUIRE(is_utf8(name));
    }
    NPU_REQUIRE(stated.settings.number("class-count").value_or(1) > 0);
    for (const char* key : {"anchors", "mean", "scale"})
        NPU_REQUIRE(are_finite(stated.settings.numbers(key)));
}

std::optional<Description> check_model(Signature signature, const Statements& given) {
    Statements stated = stated_in_model(signature);
    stated.overlay(given);
    check_statements(stated);
    NPU_REQUIRE(signature.batch >= 1);

    TensorInfo& input = signature.input;
    const Dims shape = choose_input_shape(input, stated.settings);
    if (input.is_dynamic())
        input = TensorInfo::dense(input.name, input.type, shape, input.quantization);
    for (const TensorInfo& output : signature.outputs) {
        if (output.is_dynamic())
            return std::nullopt;
    }

    Description model = describe_model("model", signature, stated);
    check_tensor(input);
    for (const TensorInfo& output : signature.outputs)
        check_tensor(output);
    check_input(model.input, input);
    accepts([&] {
        for (const auto& reading : yolo::list_readings({model.facts, yolo::Hints(model.facts)}))
            check_head(reading.head, signature);
    });
    accepts([&] { model.pixels_with({}); });
    return model;
}

void check_results(const Results& results, const Rect& area) {
    for (const Object& object : results.objects)
        check_object(object, area);
    for (const Classification& found : results.classes)
        check_class(found);
    for (const Embedding& embedding : results.embeddings)
        NPU_REQUIRE(!embedding.values.empty() && are_finite(embedding.values));
    for (const Segmentation& segmentation : results.segmentations) {
        check_segmentation(segmentation);
        const Size picture{area.x + area.width, area.y + area.height};
        for (const ClassShare& share : shares_of(segmentation, picture))
            NPU_REQUIRE(share.share > 0 && share.share <= 1);
    }
}

} // namespace npu::fuzz
