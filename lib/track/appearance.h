#pragma once

#include <vector>

namespace npu {

/// What an object looks like: a running mean of its embeddings, of length 1.
class Look {
public:
    Look() = default;
    /// It stays unknown if the values have no direction.
    explicit Look(const std::vector<float>& embedding);

    bool is_known() const { return !values_.empty(); }
    /// Whether both are known, and may be from one model.
    bool compares_with(const Look& other) const {
        return is_known() && values_.size() == other.values_.size();
    }
    /// The cosine of the angle between them.
    float similarity(const Look& other) const;
    void learn(const Look& latest);

private:
    void normalise();

    std::vector<float> values_;
    int samples_ = 1;
};

/// Judges looks by how alike different objects are in this scene, which depends on the model and
/// on the crowd. So no threshold has to be set for a model.
class LookJudge {
public:
    /// Takes the looks of two objects that were seen at once.
    void note_strangers(const Look& a, const Look& b);
    /// From -1 for two objects to 1 for one. It is 0 if the looks say nothing, as where all
    /// objects look the same.
    float verdict(const Look& a, const Look& b) const;

private:
    float strangers_similarity_ = 0.5F;
    int samples_ = 1;
};

} // namespace npu
