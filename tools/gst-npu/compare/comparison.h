#pragma once

#include "compare/agreement.h"
#include "compare/matching.h"
#include "compare/verdict.h"

namespace npu::cli {

/// With three significant digits.
std::string brief(double value);

/// All that compare has found. Its size does not depend on the number of pictures.
struct Findings {
    std::string a;
    std::string b;
    double threshold = 0;
    size_t runs = 0;
    bool in_order = true; ///< If not, no layer can be called the first.
    std::vector<JudgedLayer> layers{};
    std::vector<std::string> only_in_a{};
    std::vector<std::string> only_in_b{};
    std::optional<Agreement> results{};

    /// Where accuracy is first lost.
    const JudgedLayer* first_drop() const;
    bool passed() const;
    /// The conclusions, a sentence or two each.
    std::vector<std::string> conclusions() const;
};

/// Matches the layers of the first run, and adds up their similarity over all runs.
class LayerComparison {
public:
    /// With `order_of_b`, B rather than A tells the order in which the layers ran.
    explicit LayerComparison(bool order_of_b) : order_of_b_(order_of_b) {}

    void add(const Layers& a, const Layers& b, Findings& findings);

private:
    void start(const Layers& a, const Layers& b, Findings& findings);

    bool order_of_b_;
    std::vector<Match> matches_;
};

} // namespace npu::cli
