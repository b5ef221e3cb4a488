#pragma once

#include <vector>

#include "npu/geometry.h"

namespace npu {

/// Finds the boxes that overlap another without looking at them all.
class BoxIndex {
public:
    struct Entry {
        Box box; ///< Finite.
        int key = 0;
    };

    explicit BoxIndex(std::vector<Entry> entries);

    /// Replaces the contents of `keys`.
    void find(const Box& box, std::vector<int>& keys) const;

private:
    void build(size_t node, size_t first, size_t end);
    void search(size_t node, size_t first, size_t end, const Box& box,
                std::vector<int>& keys) const;

    std::vector<Entry> entries_;
    /// A binary tree around ever smaller halves of the entries. Node n has 2n + 1 and 2n + 2.
    std::vector<Box> bounds_;
};

} // namespace npu
