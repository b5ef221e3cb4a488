#pragma once

#include "decoders/common/oriented_box.h"
#include "decoders/yolo/cell.h"

namespace npu::yolo {

/// Reads the boxes of one detector's cells, in pixels of its input.
class BoxDecoder {
public:
    BoxDecoder() = default;
    BoxDecoder(const Head& head, const std::vector<TensorInfo>& outputs);

    OrientedBox decode(const Grid& grid, const Cell& cell) const;

private:
    /// A bin's softmax weight, by how many quantisation steps it lies below the peak.
    using BinWeights = std::array<float, 256>;

    std::array<float, 4> distances_to_sides(const Field& box, const Cell& cell) const;
    Box from_distances(const Grid& grid, const Cell& cell) const;
    Box from_anchor(const Grid& grid, const Cell& cell) const;
    Box upright(const Grid& grid, const Cell& cell) const;

    BoxCoding coding_ = BoxCoding::CentreSize;
    std::array<int, 4> order_{};
    bool has_logits_ = false;
    bool oriented_ = false;
    bool yolo26_formulas_ = false;
    Transform to_pixels_;
    std::map<size_t, BinWeights> int8_weights_; ///< By output.
};

} // namespace npu::yolo
