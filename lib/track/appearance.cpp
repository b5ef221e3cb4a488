#include "track/appearance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace npu {

namespace {

/// A look follows about this many of the latest embeddings.
constexpr int kLookSamples = 20;
constexpr int kStrangerSamples = 200;

/// On a scale from the similarity of strangers, 0, to that of equal embeddings, 1.
constexpr float kUndecided = 0.4F;
/// So far above or below it, there is no doubt left.
constexpr float kDecisive = 0.3F;
/// Where strangers differ by less than this, looks count for less.
constexpr float kClearDifference = 0.3F;

} // namespace

Look::Look(const std::vector<float>& embedding) : values_(embedding) {
    normalise();
}

void Look::normalise() {
    const float length = std::sqrt(similarity(*this));
    if (!std::isnormal(length))
        values_.clear();
    for (float& value : values_)
        value /= length;
}

float Look::similarity(const Look& other) const {
    return std::inner_product(values_.begin(), values_.end(), other.values_.begin(), 0.0F);
}

void Look::learn(const Look& latest) {
    if (!compares_with(latest)) {
        *this = latest;
        return;
    }
    samples_ = std::min(samples_ + 1, kLookSamples);
    const float share = 1.0F / samples_;
    for (size_t index = 0; index < values_.size(); ++index)
        values_[index] += share * (latest.values_[index] - values_[index]);
    normalise();
}

void LookJudge::note_strangers(const Look& a, const Look& b) {
    if (!a.compares_with(b))
        return;
    samples_ = std::min(samples_ + 1, kStrangerSamples);
    strangers_similarity_ += (a.similarity(b) - strangers_similarity_) / samples_;
}

float LookJudge::verdict(const Look& a, const Look& b) const {
    if (!a.compares_with(b))
        return 0;
    const float room = std::max(1 - strangers_similarity_, 1e-3F);
    const float likeness = (a.similarity(b) - strangers_similarity_) / room;
    return std::clamp((likeness - kUndecided) / kDecisive, -1.0F, 1.0F) *
           std::min(1.0F, room / kClearDifference);
}

} // namespace npu
