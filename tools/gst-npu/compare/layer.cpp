#include "compare/layer.h"

#include <algorithm>

#include "base/parse.h"

namespace npu::cli {

namespace {

/// Endings that Vitis AI, TPU-MLIR and the NNIE mapper give to a tensor's name.
constexpr std::string_view kEndings[] = {"fix",    "f32",    "dequant",  "quant",
                                         "tensor", "upload", "download", "aquant"};

void append_values(const TensorView& tensor, size_t axis, int64_t offset, Values& values) {
    const TensorInfo& info = *tensor.info;
    if (axis == info.shape.size()) {
        values.push_back(tensor.at_byte(offset));
        return;
    }
    for (int64_t index = 0; index < info.shape[axis]; ++index)
        append_values(tensor, axis + 1, offset + index * info.strides[axis], values);
}

} // namespace

Values values_of(const TensorView& tensor) {
    Values values;
    values.reserve(tensor.info->element_count());
    // The other axes of an empty tensor may be of any length.
    if (tensor.info->element_count() > 0)
        append_values(tensor, 0, 0, values);
    return values;
}

Values transposed(Values values, size_t rows) {
    if (rows <= 1)
        return values;
    const size_t columns = values.size() / rows;
    Values turned(values.size());
    for (size_t row = 0; row < rows; ++row) {
        for (size_t column = 0; column < columns; ++column)
            turned[column * rows + row] = values[row * columns + column];
    }
    return turned;
}

std::string plain_name(std::string_view name) {
    const std::string lower = lower_case(name.substr(0, name.find("_report_")));
    auto parts = words(lower, "_/.:()- ");
    while (parts.size() > 1 && std::count(std::begin(kEndings), std::end(kEndings), parts.back()))
        parts.pop_back();
    return join(parts, "_");
}

} // namespace npu::cli
