#pragma once

#include "decoders/yolo/feature_maps.h"

namespace npu::yolo {

/// Outputs that have a row for each candidate, side by side in the order of the outputs.
struct Table {
    int width() const;
    /// Nothing if they do not lie in one output.
    std::optional<Field> columns(int first, int wanted) const;
    /// The same values as heads, if there is one row for each cell.
    std::optional<Pyramid> as_pyramid(const Size& input) const;

    int count = 0; ///< Of rows.
    std::vector<Field> parts;
    bool has_rows_first = true;
    Rows rows = Rows::List;
    int anchors = 0; ///< Rows for each cell, with Rows::OfCells.
    std::map<size_t, size_t> row_axes;
    std::optional<size_t> count_output;
    Prototypes prototypes;
};

/// The outputs as one table, if they can be that.
std::optional<Table> find_table(const ModelFacts& model);

/// Each output as a table of its own with its rows first, if all are such.
std::vector<Table> separate_tables(const ModelFacts& model);

} // namespace npu::yolo
