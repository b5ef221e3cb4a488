#include "track/box_index.h"

#include <algorithm>

#include "media/box_math.h"

namespace npu {

namespace {

constexpr size_t kLeafSize = 8;

/// One branch and not four, for none of them can be foreseen.
bool overlap(const Box& a, const Box& b) {
    return std::min(std::min(b.x2 - a.x1, a.x2 - b.x1), std::min(b.y2 - a.y1, a.y2 - b.y1)) > 0;
}

} // namespace

BoxIndex::BoxIndex(std::vector<Entry> entries) : entries_(std::move(entries)) {
    if (!entries_.empty())
        build(0, 0, entries_.size());
}

void BoxIndex::build(size_t node, size_t first, size_t end) {
    Box all = entries_[first].box;
    for (size_t index = first; index < end; ++index)
        all = around(all, entries_[index].box);
    bounds_.resize(std::max(bounds_.size(), node + 1));
    bounds_[node] = all;
    if (end - first <= kLeafSize)
        return;

    const auto edge = all.width() > all.height() ? &Box::x1 : &Box::y1;
    const size_t middle = (first + end) / 2;
    std::nth_element(entries_.begin() + first, entries_.begin() + middle, entries_.begin() + end,
                     [&](const Entry& a, const Entry& b) { return a.box.*edge < b.box.*edge; });
    build(2 * node + 1, first, middle);
    build(2 * node + 2, middle, end);
}

void BoxIndex::find(const Box& box, std::vector<int>& keys) const {
    keys.clear();
    if (!entries_.empty())
        search(0, 0, entries_.size(), box, keys);
}

void BoxIndex::search(size_t node, size_t first, size_t end, const Box& box,
                      std::vector<int>& keys) const {
    if (!overlap(bounds_[node], box))
        return;
    if (end - first > kLeafSize) {
        const size_t middle = (first + end) / 2;
        search(2 * node + 1, first, middle, box, keys);
        search(2 * node + 2, middle, end, box, keys);
        return;
    }
    for (size_t index = first; index < end; ++index) {
        if (overlap(entries_[index].box, box))
            keys.push_back(entries_[index].key);
    }
}

} // namespace npu
