#pragma once

#include "compare/layer_graph.h"
#include "compare/similarity.h"

namespace npu::cli {

enum class Verdict {
    Good,
    Dip,  ///< Below the threshold, but what follows is unharmed.
    Drop, ///< Below the threshold, and so is what follows, or nothing follows.
};

struct JudgedLayer {
    Layer a; ///< Neither can be loaded any more.
    Layer b;
    const char* matched_by = "";
    bool is_reordered = false;
    Similarity similarity{};
    double least_cosine = 1; ///< On any one picture.
    /// Some values of A and B at the same places on that picture, for a chart.
    std::vector<std::pair<float, float>> samples{};
    Verdict verdict = Verdict::Good;

    /// What is wrong that the cosine does not show, or nothing.
    std::string hidden_fault() const;
};

/// Sets the verdicts of layers that are in running order. Without a graph, the next few layers
/// stand for those that a layer feeds.
void judge(std::vector<JudgedLayer>& layers, const LayerGraph& graph, double threshold);

const char* name_of(Verdict verdict);

} // namespace npu::cli
