#pragma once

#include "compare/comparison.h"
#include "draw/overlay.h"
#include "media/picture_reader.h"

namespace npu::cli {

/// One page that needs no other file, and runs no script.
class HtmlReport {
public:
    /// Keeps the few pictures on which A and B differ most.
    void offer(const Frame& frame, const Results& a, const Results& b);

    std::string render(const Findings& findings) const;

private:
    struct Pair {
        std::string name;
        Agreement agreement;
        std::string jpeg_a;
        std::string jpeg_b;
    };

    Overlay overlay_;
    std::vector<Pair> pairs_; ///< The worst first.
};

} // namespace npu::cli
