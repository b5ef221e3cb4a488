#pragma once

#include "decoders/yolo/head.h"

namespace npu::yolo {

/// A cell whose best class reaches the threshold.
struct Candidate {
    float score;
    int class_id;
    int grid;
    int cell;
};

/// Searches scores in their stored form, and converts only those that pass.
class CandidateFinder {
public:
    /// Best first, and in the order of the cells where scores tie. Valid until the next call.
    const std::vector<Candidate>& find(const Head& head, const std::vector<Grid>& grids,
                                       const std::vector<TensorView>& tensors, float threshold);

private:
    struct Search;

    void find_by_class(const Search& search, int grid_index);
    void find_by_objectness(const Search& search, int grid_index);
    void sort_best_first();

    std::vector<Candidate> candidates_;
    std::vector<int> candidate_of_cell_; ///< All -1 between calls.
    std::vector<Candidate> unsorted_;
    std::vector<int> pile_ends_;
};

} // namespace npu::yolo
