#include "decoders/yolo/tables.h"

namespace npu::yolo {

namespace {

/// More rows than any exporter selects.
constexpr int kLongestList = 1000;
constexpr int kUsualList = 300;

/// An output with its axes of size 1 left out, down to two.
struct Sheet {
    size_t output;
    size_t first_axis;
    std::array<int, 2> sizes;
    std::array<int64_t, 2> strides;

    Field with_rows_along(size_t axis) const {
        return {output, sizes[1 - axis], 0, strides[1 - axis], 0, strides[axis]};
    }
};

std::optional<Sheet> sheet_in(const TensorInfo& tensor, size_t output) {
    size_t first = 0;
    size_t end = tensor.shape.size();
    if (end == 1)
        return Sheet{output, 0, {static_cast<int>(tensor.shape[0]), 1}, {tensor.strides[0], 0}};
    // Compilers add axes of size 1 at both ends.
    if (end > 2 && tensor.shape[0] == 1)
        ++first;
    while (end - first > 2 && tensor.shape[end - 1] == 1)
        --end;
    while (end - first > 2 && tensor.shape[first] == 1)
        ++first;
    if (end - first != 2)
        return std::nullopt;
    return Sheet{output,
                 first,
                 {static_cast<int>(tensor.shape[first]), static_cast<int>(tensor.shape[first + 1])},
                 {tensor.strides[first], tensor.strides[first + 1]}};
}

/// A mask or a depth map has two axes too.
bool is_picture(const Sheet& sheet, const Size& input) {
    for (const int stride : {1, 2, 4, 8}) {
        if (sheet.sizes[0] == cells_along(input.height, stride) &&
            sheet.sizes[1] == cells_along(input.width, stride) && sheet.sizes[1] > 7)
            return true;
    }
    return false;
}

/// The strides, finest first, whose grids have `count` cells together.
std::vector<int> strides_with_cells(const Size& input, int count) {
    for (const int finest : {8, 4, 16}) {
        std::vector<int> strides;
        int cells = 0;
        for (int stride = finest; stride <= 128; stride *= 2) {
            strides.push_back(stride);
            cells += cells_along(input.width, stride) * cells_along(input.height, stride);
            if (cells == count && stride >= 32)
                return strides;
        }
    }
    return {};
}

/// How many rows each cell has if there are `count`, or 0.
int anchors_for(const Size& input, int count) {
    for (const int anchors : {1, 3}) {
        if (count % anchors == 0 && !strides_with_cells(input, count / anchors).empty())
            return anchors;
    }
    return 0;
}

/// They cover the input at a stride of 4. Where both layouts fit, they have the input's.
Prototypes prototypes_in(const ModelFacts& model, size_t output) {
    const Dims& shape = model.outputs[output].shape;
    const Dims& strides = model.outputs[output].strides;
    const Size size{cells_along(model.input_size.width, 4),
                    cells_along(model.input_size.height, 4)};
    const auto has_rows_at = [&](size_t axis) {
        return shape.size() == 4 && shape[0] > 0 && shape[axis] == size.height &&
               shape[axis + 1] == size.width;
    };
    if (has_rows_at(1) && (model.has_channels_last || !has_rows_at(2)))
        return {{output, static_cast<int>(shape[3]), 0, strides[3], strides[1], strides[2]}, size};
    if (has_rows_at(2))
        return {{output, static_cast<int>(shape[1]), 0, strides[1], strides[2], strides[3]}, size};
    return {};
}

/// A small input may have as many cells as a row has values. The longer axis then wins.
int row_count_of(const Sheet& sheet, const Size& input) {
    const auto [first, second] = sheet.sizes;
    const bool rows_fit = anchors_for(input, first) > 0 || first == kUsualList;
    if (anchors_for(input, second) > 0 && (!rows_fit || second > first))
        return second;
    const bool is_turned_list =
        (first == 6 || first == 7) && second >= 100 && second <= kLongestList;
    return is_turned_list || (!rows_fit && second > std::max(first, kLongestList)) ? second : first;
}

std::optional<Table> side_by_side(const std::vector<Sheet>& sheets, int count) {
    Table table;
    table.count = count;
    for (const Sheet& sheet : sheets) {
        const size_t axis = sheet.sizes[0] == count ? 0 : 1;
        if (sheet.sizes[axis] != count) {
            if (sheet.sizes[0] != 1 || sheet.sizes[1] != 1 || table.count_output)
                return std::nullopt;
            table.count_output = sheet.output;
            continue;
        }
        table.parts.push_back(sheet.with_rows_along(axis));
        if (table.parts.back().channels > 1 && axis == 1)
            table.has_rows_first = false;
        else
            table.row_axes[sheet.output] = sheet.first_axis + axis;
    }
    return table;
}

} // namespace

int Table::width() const {
    int64_t all = 0;
    for (const Field& part : parts)
        all += part.channels;
    return std::min<int64_t>(all, INT32_MAX / 2);
}

std::optional<Field> Table::columns(int first, int wanted) const {
    for (const Field& part : parts) {
        if (first + wanted <= part.channels)
            return part.slice(first, wanted);
        first -= part.channels;
        if (first < 0)
            break;
    }
    return std::nullopt;
}

std::optional<Pyramid> Table::as_pyramid(const Size& input) const {
    if (anchors != 1)
        return std::nullopt;
    Pyramid pyramid{{}, prototypes};
    int64_t first_cell = 0;
    for (const int stride : strides_with_cells(input, count)) {
        Level& level = pyramid.levels.emplace_back(
            Level{stride, cells_along(input.height, stride), cells_along(input.width, stride), {}});
        for (Field field : parts) {
            field.offset += first_cell * field.column_stride;
            field.row_stride = level.columns * field.column_stride;
            level.maps.push_back({field});
        }
        first_cell += level.rows * level.columns;
    }
    return pyramid;
}

std::optional<Table> find_table(const ModelFacts& model) {
    std::vector<Sheet> sheets;
    Prototypes prototypes;
    for (size_t output = 0; output < model.outputs.size(); ++output) {
        const auto sheet = sheet_in(model.outputs[output], output);
        if (sheet && !is_picture(*sheet, model.input_size))
            sheets.push_back(*sheet);
        else if (prototypes.field.channels == 0)
            prototypes = prototypes_in(model, output);
    }
    const auto is_vector = [&](const Sheet& sheet) {
        return model.outputs[sheet.output].is_vector();
    };
    const auto first = sheets.size() == 1
                           ? sheets.begin()
                           : std::find_if_not(sheets.begin(), sheets.end(), is_vector);
    if (first == sheets.end())
        return std::nullopt;

    const int count = row_count_of(*first, model.input_size);
    auto table = side_by_side(sheets, count);
    if (!table)
        table = side_by_side(sheets, first->sizes[first->sizes[0] == count ? 1 : 0]);
    if (!table)
        return std::nullopt;
    table->prototypes = prototypes;
    // The exporters' own number, even if some grid over a small input has as many cells.
    const bool is_usual_list = table->count == kUsualList && table->has_rows_first;
    table->anchors = is_usual_list ? 0 : anchors_for(model.input_size, table->count);
    table->rows = table->anchors > 0            ? Rows::OfCells
                  : table->count > kLongestList ? Rows::Many
                                                : Rows::List;
    return table;
}

std::vector<Table> separate_tables(const ModelFacts& model) {
    std::vector<Table> tables;
    for (size_t output = 0; output < model.outputs.size(); ++output) {
        const auto sheet = sheet_in(model.outputs[output], output);
        if (!sheet)
            return {};
        tables.push_back(*side_by_side({*sheet}, sheet->sizes[0]));
    }
    return tables;
}

} // namespace npu::yolo
