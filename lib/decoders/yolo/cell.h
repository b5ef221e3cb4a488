#pragma once

#include "decoders/common/shapes.h"
#include "decoders/yolo/head.h"

namespace npu::yolo {

/// Reads the values of one cell of a grid.
class Cell {
public:
    Cell(const std::vector<TensorView>& tensors, const Grid& grid, int index)
        : tensors_(tensors), row_(index / grid.columns), column_(index % grid.columns) {}

    int row() const { return row_; }
    int column() const { return column_; }

    int64_t offset(const Field& field, int channel = 0) const {
        return field.offset + row_ * field.row_stride + column_ * field.column_stride +
               channel * field.channel_stride;
    }

    const std::byte* address(const Field& field, int channel) const {
        return tensors_[field.output].data + offset(field, channel);
    }

    const TensorInfo& info(const Field& field) const { return *tensors_[field.output].info; }

    float value(const Field& field, int channel = 0) const {
        return tensors_[field.output].at_byte(offset(field, channel));
    }

private:
    const std::vector<TensorView>& tensors_;
    int row_;
    int column_;
};

} // namespace npu::yolo
