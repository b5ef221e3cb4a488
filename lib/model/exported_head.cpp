#include "model/exported_head.h"

#include <algorithm>

namespace npu {

namespace {

/// An output of two axes, read as a row of `fields` for each of `count` candidates.
struct Table {
    int count;
    Field fields;

    int width() const { return fields.channels; }

    Table transposed() const {
        return {width(), {fields.output, count, 0, fields.column_stride, 0, fields.channel_stride}};
    }
};

std::optional<Table> table_in(const HeadQuery& query, size_t output) {
    const TensorInfo& tensor = query.outputs[output];
    size_t first = 0;
    size_t end = tensor.shape.size();
    // Compilers add axes of size 1 at both ends.
    if (end > 2 && tensor.shape[0] == 1)
        ++first;
    while (end - first > 2 && tensor.shape[end - 1] == 1)
        --end;
    while (end - first > 2 && tensor.shape[first] == 1)
        ++first;
    if (end - first != 2)
        return std::nullopt;
    return Table{static_cast<int>(tensor.shape[first]),
                 {output, static_cast<int>(tensor.shape[first + 1]), 0, tensor.strides[first + 1],
                  0, tensor.strides[first]}};
}

int cells_along(int pixels, int stride) {
    return (pixels + stride - 1) / stride;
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

Grid list_of(const Table& table, int first_class, int class_count) {
    Grid grid;
    grid.columns = table.count;
    grid.box = table.fields.slice(0, 4);
    grid.classes = table.fields.slice(first_class, class_count);
    return grid;
}

class Recognizer {
public:
    Recognizer(const HeadQuery& query, const Table& table, int mask_channels)
        : query_(query), table_(table), mask_channels_(mask_channels) {}

    std::optional<Head> recognize() const {
        if (query_.hints.family)
            return read_as(*query_.hints.family);

        // The exporters' own shape, even if some grid over a small input has 300 cells.
        if (table_.count == 300 && table_.width() == 6)
            return selected_rows(Family::Yolov10);
        if (has_a_column_per_cell())
            return without_objectness(table_.transposed(), Family::Yolov8);
        if (has_a_row_per_cell(table_))
            return guess_among_anchor_free_rows();
        if (has_three_rows_per_cell())
            return read_as(Family::Yolov5);
        if (auto head = selected_rows(Family::Yolov10))
            return head;
        return numbered_rows();
    }

private:
    const Size& input() const { return query_.input.size; }

    bool has_a_row_per_cell(const Table& table) const {
        return !strides_with_cells(input(), table.count).empty();
    }

    bool has_three_rows_per_cell() const {
        return table_.count % 3 == 0 && !strides_with_cells(input(), table_.count / 3).empty();
    }

    /// A small input may have as many cells as a row has values. The longer axis then wins.
    bool has_a_column_per_cell() const {
        const bool rows_fit = has_a_row_per_cell(table_) || has_three_rows_per_cell();
        return has_a_row_per_cell(table_.transposed()) &&
               (!rows_fit || table_.width() > table_.count);
    }

    /// As a classifier gives. A list of just one row looks the same.
    bool is_plain_vector() const {
        const Dims& shape = query_.outputs[table_.fields.output].shape;
        return table_.count == 1 && (shape.size() == 2 || !query_.hints.family);
    }

    std::optional<Head> guess_among_anchor_free_rows() const {
        // Rows for 80 classes have 85 values with an objectness, and 84 without.
        if (query_.hints.class_count.value_or(80) == table_.width() - mask_channels_ - 4)
            return without_objectness(table_, Family::Yolov8);
        query_.assumptions.emplace_back("YOLOX, though YOLOv6 has the same shape (family)");
        return read_as(Family::Yolox);
    }

    std::optional<Head> read_as(Family family) const {
        switch (family) {
        case Family::Yolov7:
            if (auto head = numbered_rows())
                return head;
            [[fallthrough]];
        case Family::Yolov5:
        case Family::Yolov6:
        case Family::YoloxDecoded:
            return with_objectness(family);
        case Family::Yolox:
            return undecoded_yolox();
        case Family::Yolov8:
        case Family::Yolo26:
            if (has_a_column_per_cell())
                return without_objectness(table_.transposed(), family);
            if (has_a_row_per_cell(table_))
                return without_objectness(table_, family);
            [[fallthrough]];
        case Family::Yolov10:
            return selected_rows(family);
        default:
            return std::nullopt;
        }
    }

    /// Values after the classes, such as keypoints, are known only from a stated class count.
    int class_count_in(const Table& table, int first_class) const {
        const int room = table.width() - first_class - mask_channels_;
        return std::min(room, query_.hints.class_count.value_or(room));
    }

    std::optional<Head> without_objectness(const Table& table, Family family) const {
        const int classes = class_count_in(table, 4);
        if (classes < 1)
            return std::nullopt;
        return Head{family, BoxCoding::CentreSize, {list_of(table, 4, classes)}, classes};
    }

    std::optional<Head> with_objectness(Family family) const {
        const int classes = class_count_in(table_, 5);
        if (classes < 1 || has_a_column_per_cell() || table_.count < 2)
            return std::nullopt;
        Grid grid = list_of(table_, 5, classes);
        grid.objectness = table_.fields.slice(4, 1);
        return Head{family, BoxCoding::CentreSize, {grid}, classes};
    }

    std::optional<Head> undecoded_yolox() const {
        auto head = with_objectness(Family::Yolox);
        if (!head || !has_a_row_per_cell(table_))
            return std::nullopt;

        const Grid list = head->grids[0];
        head->coding = BoxCoding::CellOffsets;
        head->grids.clear();
        int64_t first_cell = 0;
        for (const int stride : strides_with_cells(input(), table_.count)) {
            Grid grid = list;
            grid.stride = stride;
            grid.rows = cells_along(input().height, stride);
            grid.columns = cells_along(input().width, stride);
            for (Field* field : {&grid.box, &grid.classes, &*grid.objectness}) {
                field->offset += first_cell * field->column_stride;
                field->row_stride = grid.columns * field->column_stride;
            }
            head->grids.push_back(grid);
            first_cell += grid.rows * grid.columns;
        }
        return head;
    }

    Head corner_rows(Family family, int box, int score, int class_id) const {
        Grid grid = list_of(table_, class_id, 1);
        grid.box = table_.fields.slice(box, 4);
        grid.objectness = table_.fields.slice(score, 1);
        return {family, BoxCoding::Corners, {grid}, query_.hints.class_count.value_or(0)};
    }

    /// Corners, score and class, then perhaps mask coefficients or keypoints.
    std::optional<Head> selected_rows(Family family) const {
        const int extras = table_.width() - 6 - mask_channels_;
        if (is_plain_vector() || extras != query_.hints.keypoint_values.value_or(0))
            return std::nullopt;
        return corner_rows(family, 0, 4, 5);
    }

    /// YOLOv7's list: the picture's number, corners, class and score.
    std::optional<Head> numbered_rows() const {
        if (query_.outputs[table_.fields.output].shape.size() != 2 || table_.width() != 7 ||
            (is_plain_vector() && !query_.hints.family))
            return std::nullopt;
        return corner_rows(Family::Yolov7, 1, 6, 5);
    }

    const HeadQuery& query_;
    Table table_;
    int mask_channels_;
};

/// A region layer has already multiplied each class by the objectness.
std::optional<Head> darknet_head(const std::vector<Table>& tables) {
    const int classes = tables[0].width() - 5;
    Head head{Family::Darknet, BoxCoding::CentreSize, {}, classes};
    head.normalized_boxes = true;
    for (const Table& table : tables) {
        if (classes < 1 || table.width() != 5 + classes || table.count < 2)
            return std::nullopt;
        head.grids.push_back(list_of(table, 5, classes));
    }
    return head;
}

/// The channels of the mask prototypes, which cover the input at a stride of 4, or else 0.
int prototype_channels(const TensorInfo& tensor, const Size& input) {
    const Dims& shape = tensor.shape;
    const int rows = cells_along(input.height, 4);
    const int columns = cells_along(input.width, 4);
    if (shape.size() == 4 && shape[2] == rows && shape[3] == columns)
        return shape[1];
    return shape.size() == 4 && shape[1] == rows && shape[2] == columns ? shape[3] : 0;
}

} // namespace

std::optional<Head> recognize_exported_head(const HeadQuery& query) {
    std::vector<Table> tables;
    int mask_channels = 0;
    for (size_t output = 0; output < query.outputs.size(); ++output) {
        if (const auto table = table_in(query, output))
            tables.push_back(*table);
        else if (query.outputs.size() == 2)
            mask_channels = prototype_channels(query.outputs[output], query.input.size);
    }
    if (!tables.empty() && query.hints.family == Family::Darknet)
        return tables[0].count > tables[0].width() || tables.size() > 1 ? darknet_head(tables)
                                                                        : std::nullopt;
    if (tables.size() != 1)
        return std::nullopt;
    return Recognizer(query, tables[0], mask_channels).recognize();
}

} // namespace npu
