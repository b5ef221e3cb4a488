#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Searches rows of scores whose first is the background's, which is high nearly everywhere. Each
// function gives the first row from `from` that may pass, or else `rows`.

namespace npu::rivals {

/// Rows of two logits, whose second must exceed the first by `lead`.
size_t skip_logit_pairs(const int8_t* logits, size_t from, size_t rows, int lead);

/// Rows of probabilities, of which one but the first must reach a threshold.
class ProbabilitySearch {
public:
    ProbabilitySearch(size_t classes, float threshold);

    size_t skip(const float* scores, size_t from, size_t rows) const;

private:
    size_t classes_;
    std::vector<float> bars_; ///< Whole rows, and whole vectors too.
};

} // namespace npu::rivals
