#pragma once

#include "decoders/yolo/cell.h"
#include "npu/outputs.h"
#include "npu/segmentation.h"

namespace npu::yolo {

/// Makes the masks of single objects. It reads the prototypes only under their boxes.
class MaskDecoder {
public:
    /// The mask's size for a box in the picture: a cell for each pixel of the input that it covers,
    /// or of the picture if those are fewer.
    static Size size_for(const Box& box, const Placement& placement);

    /// The mask fills `box`, to the nearest pixel. The box lies within the placement's source.
    Segmentation decode(const Prototypes& prototypes, const Outputs& outputs, const Grid& grid,
                        const Cell& cell, const Box& box);

private:
    /// Where a cell of the mask lies between two neighbours among the prototypes' cells.
    struct Tap {
        int first;
        float share_of_next;
    };

    static void place_taps(float from, float to, int count, int limit, std::vector<Tap>& taps);
    void read_row(const Prototypes& prototypes, const Outputs& outputs, int row,
                  std::vector<float>& logits);

    std::vector<float> weights_;
    std::vector<Tap> columns_;
    std::vector<Tap> rows_;
    std::vector<float> sums_;  ///< Of the prototypes, along one of their rows.
    std::vector<float> upper_; ///< Two such rows, stretched to the mask's width.
    std::vector<float> lower_;
};

} // namespace npu::yolo
