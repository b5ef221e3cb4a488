#pragma once

#include "compare/layer.h"

namespace npu::cli {

/// Two layers that are the same place in a network.
struct Match {
    size_t a = 0;
    size_t b = 0;
    /// For transposed(), to bring the two into one order. At most one of them is above 1.
    size_t a_rows = 1;
    size_t b_rows = 1;
    const char* by = ""; ///< "name", "values" or "place".

    bool is_reordered() const { return a_rows > 1 || b_rows > 1; }
};

/// Pairs layers by name, then by their values, and what is left by its place among those.
/// The matches come in the order of `a`.
std::vector<Match> match_layers(const Layers& a, const Layers& b);

} // namespace npu::cli
