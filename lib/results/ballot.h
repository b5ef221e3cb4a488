#pragma once

#include <string>
#include <vector>

namespace npu {

/// Settles what a track's readings say. Each votes with its weight, and old votes fade.
class Ballot {
public:
    struct Entry {
        std::string text;
        float score = 0; ///< Of its latest reading.
        float votes = 0;
    };

    /// `fading` multiplies the earlier votes, so that a track which has passed to another object
    /// follows it. Returns the leader. A tie keeps the earlier one.
    const Entry& cast(const std::string& text, float score, float weight, float fading);
    /// Null before the first vote.
    const Entry* leader() const { return entries_.empty() ? nullptr : entries_.data(); }

private:
    std::vector<Entry> entries_; ///< The most votes first.
};

} // namespace npu
