#pragma once

#include "decoders/yolo/sample.h"

// Shapes leave many readings of a head open. Values betray the wrong ones, which would otherwise
// give wrong boxes in silence. Most cells of any picture show nothing, so a test picture with no
// objects tells nearly as much as a real one.

namespace npu::yolo {

/// With fewer, chance explains any pattern.
inline constexpr int kManyRows = 50;

/// The same, for the cells of one grid.
inline constexpr int kFewestCells = 12;

/// What one run's values say of one reading.
struct Testimony {
    std::string fault; ///< Why the outputs cannot mean this, as a clause.
    int doubts = 0;    ///< How many things would be odd if they did.
    int rows = 0;      ///< That had anything to tell.

    bool has_many_rows() const { return rows >= kManyRows; }
};

/// The parts of a testimony. Each may complete the head with what the values settle.
void examine_boxes(const Sample& sample, const Hints& hints, Reading& reading,
                   Testimony& testimony);
void examine_scores(const Sample& sample, const Hints& hints, Reading& reading,
                    Testimony& testimony);
/// After the scores, as it looks at the confident rows.
void examine_objects(const Sample& sample, const std::vector<TensorView>& tensors,
                     const Hints& hints, const Reading& reading, Testimony& testimony);

/// The score that a row's object would get.
float score_of(const Head& head, const Sample::Row& row);

/// Examines readings against the outputs of one run.
class Witness {
public:
    /// Both must outlive this.
    Witness(const std::vector<TensorView>& tensors, const Hints& hints)
        : tensors_(tensors), hints_(hints) {}

    Testimony testify(Reading& reading) {
        const Sample sample(reading.head, tensors_, ranges_);
        Testimony testimony;
        testimony.rows = sample.size();
        if (testimony.rows > 0)
            examine_boxes(sample, hints_, reading, testimony);
        if (testimony.rows > 0 && testimony.fault.empty())
            examine_scores(sample, hints_, reading, testimony);
        if (testimony.rows > 0 && testimony.fault.empty())
            examine_objects(sample, tensors_, hints_, reading, testimony);
        return testimony;
    }

private:
    const std::vector<TensorView>& tensors_;
    const Hints& hints_;
    RangeCache ranges_;
};

} // namespace npu::yolo
