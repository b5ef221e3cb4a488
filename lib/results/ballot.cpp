#include "results/ballot.h"

#include <algorithm>

namespace npu {

namespace {

constexpr size_t kMostEntries = 16;

} // namespace

const Ballot::Entry& Ballot::cast(const std::string& text, float score, float weight,
                                  float fading) {
    for (Entry& entry : entries_)
        entry.votes *= fading;
    size_t place = std::find_if(entries_.begin(), entries_.end(),
                                [&](const Entry& entry) { return entry.text == text; }) -
                   entries_.begin();
    if (place == entries_.size()) {
        place = std::min(place, kMostEntries - 1);
        entries_.resize(place);
        entries_.push_back({text, score});
    }
    entries_[place].votes += weight;
    entries_[place].score = score;
    for (; place > 0 && entries_[place].votes > entries_[place - 1].votes; --place)
        std::swap(entries_[place], entries_[place - 1]);
    return entries_[0];
}

} // namespace npu
