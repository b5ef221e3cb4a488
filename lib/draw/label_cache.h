#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "draw/typesetter.h"

namespace npu::draw {

/// Renders each label once, and forgets the least recently used beyond a budget.
class LabelCache {
public:
    /// Longer labels are cut before shaping, whose time grows with the text that is not shown too.
    static constexpr size_t kMaxLabelBytes = 256;

    /// `typesetter` must outlive the cache.
    LabelCache(Typesetter& typesetter, const TextStyle& style, size_t budget_bytes)
        : typesetter_(typesetter), style_(style), budget_bytes_(budget_bytes) {}
    LabelCache(const LabelCache&) = delete;
    LabelCache& operator=(const LabelCache&) = delete;

    /// The result is valid until the next call. A known label costs no allocation.
    const Mask& get(std::string_view label);

private:
    struct Entry {
        std::string label;
        Mask mask;

        size_t bytes() const { return sizeof(Entry) + label.size() + mask.coverage.size(); }
    };

    Typesetter& typesetter_;
    TextStyle style_;
    size_t budget_bytes_;
    size_t bytes_ = 0;
    std::list<Entry> entries_; ///< Most recently used first. Owns the keys of `index_`.
    std::unordered_map<std::string_view, std::list<Entry>::iterator> index_;
};

} // namespace npu::draw
