#include "decoders/yolo/exported_head.h"

#include <algorithm>

#include "decoders/yolo/extras.h"
#include "decoders/yolo/feature_maps.h"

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
    grid.extras = table.fields.from(first_class + class_count);
    return grid;
}

class Recognizer {
public:
    Recognizer(const HeadQuery& query, const Table& table, int extras)
        : query_(query), table_(table), extras_(extras) {}

    std::optional<Head> recognize() const {
        if (query_.hints.family)
            return read_as(*query_.hints.family);

        // The exporters' own shape, even if some grid over a small input has 300 cells.
        auto selected = selected_rows(Family::Yolov10);
        if (selected && table_.count == 300)
            return selected;
        if (has_a_column_per_cell())
            return without_objectness(table_.transposed(), Family::Yolov8);
        if (has_a_row_per_cell(table_))
            return guess_among_anchor_free_rows();
        if (has_three_rows_per_cell())
            return read_as(Family::Yolov5);
        return selected ? selected : numbered_rows();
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
        if (query_.hints.class_count.value_or(80) == table_.width() - extras_ - 4)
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

    /// A stated class count may leave more values after the classes than were known of.
    int class_count_in(const Table& table, int first_class) const {
        const int room = table.width() - first_class - extras_;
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
            for (Field* field : {&grid.box, &grid.classes, &*grid.objectness, &grid.extras}) {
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

    /// Corners, score and class, then perhaps extras.
    std::optional<Head> selected_rows(Family family) const {
        const int found = table_.width() - 6;
        const bool like_coco_pose = extras_ == 0 && found == KeypointShape().channels();
        if (is_plain_vector() || (found != extras_ && !like_coco_pose))
            return std::nullopt;
        return corner_rows(family, 0, 4, 5);
    }

    /// YOLOv7's list: the picture's number, corners, class and score.
    std::optional<Head> numbered_rows() const {
        if (query_.outputs[table_.fields.output].shape.size() != 2 || table_.width() != 7 ||
            (is_plain_vector() && !query_.hints.family))
            return std::nullopt;
        Head head = corner_rows(Family::Yolov7, 1, 6, 5);
        head.grids[0].extras = {};
        return head;
    }

    const HeadQuery& query_;
    Table table_;
    int extras_; ///< How many values are known to follow the classes.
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

/// They cover the input at a stride of 4. Where both layouts fit, they have the input's.
Prototypes prototypes_in(const HeadQuery& query, size_t output) {
    const Dims& shape = query.outputs[output].shape;
    const Dims& strides = query.outputs[output].strides;
    const Size size{cells_along(query.input.size.width, 4),
                    cells_along(query.input.size.height, 4)};
    const auto has_rows_at = [&](size_t axis) {
        return shape.size() == 4 && shape[0] > 0 && shape[axis] == size.height &&
               shape[axis + 1] == size.width;
    };
    if (has_rows_at(1) && (query.input.layout == InputLayout::Packed || !has_rows_at(2)))
        return {{output, static_cast<int>(shape[3]), 0, strides[3], strides[1], strides[2]}, size};
    if (has_rows_at(2))
        return {{output, static_cast<int>(shape[1]), 0, strides[1], strides[2], strides[3]}, size};
    return {};
}

} // namespace

std::optional<Head> recognize_exported_head(const HeadQuery& query) {
    std::vector<Table> tables;
    Prototypes prototypes;
    for (size_t output = 0; output < query.outputs.size(); ++output) {
        if (const auto table = table_in(query, output))
            tables.push_back(*table);
        else if (query.outputs.size() == 2)
            prototypes = prototypes_in(query, output);
    }
    if (!tables.empty() && query.hints.family == Family::Darknet)
        return tables[0].count > tables[0].width() || tables.size() > 1 ? darknet_head(tables)
                                                                        : std::nullopt;
    if (tables.size() != 1)
        return std::nullopt;
    auto head = Recognizer(query, tables[0], known_extras(query.hints, prototypes)).recognize();
    if (head)
        head->prototypes = prototypes;
    return head;
}

} // namespace npu
