#pragma once

#include <map>

#include "model/description.h"

// Settings in which a user names a model's classes.

namespace npu {

/// Labels or numbers between commas, as sorted ids.
std::vector<int> parse_classes(const std::string& text, const Description& model);

/// The least score of each class.
class ClassThresholds {
public:
    /// `text` has CLASS=SCORE between commas. `usual` is for the classes that it does not name.
    ClassThresholds(const std::string& text, float usual, const Description& model);

    bool names_any() const { return !named_.empty(); }
    float lowest() const;
    /// Removes the objects below their threshold, and counts those beyond `most` as dropped.
    void apply(Results& results, size_t most) const;

private:
    float usual_;
    std::map<int, float> named_;
};

} // namespace npu
