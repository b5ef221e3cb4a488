#pragma once

#include "decoders/yolo/head.h"

namespace npu::yolo {

/// The readings of a model that its outputs have not ruled out, best first.
///
/// A reading that the values refute is out. Of the others, those with the fewest doubts lead, and
/// among them the stated family's and then the most usual.
class Contest {
public:
    /// `model` must outlive this. Throws UnknownHead as list_readings() does.
    Contest(const ModelFacts& model, Hints hints);

    const Hints& hints() const { return hints_; }
    const Readings& readings() const { return readings_; }
    /// Null while there is no reading that is either usual or proven.
    const Reading* leader() const;
    /// The leader, and those that nothing puts behind it.
    std::vector<const Reading*> leaders() const;

    /// Returns how many rows of the outputs had anything to tell.
    int hear(const std::vector<TensorView>& tensors);
    void keep_only_leader() { readings_.resize(1); }
    /// Why the reading that led was refuted, as a clause. Empty if none was.
    const std::string& fault() const { return fault_; }

private:
    void follow_values(Reading& reading) const;
    void sort();

    const ModelFacts* model_;
    Hints hints_;
    Readings readings_;
    std::string fault_;
};

} // namespace npu::yolo
