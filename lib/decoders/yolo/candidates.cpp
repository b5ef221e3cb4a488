#include "decoders/yolo/candidates.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "decoders/common/at_least.h"
#include "decoders/yolo/cell.h"
#include "media/half.h"
#include "model/labels.h"

namespace npu::yolo {

namespace {

/// The elements of a field, numbered in the order of memory.
class Elements {
public:
    struct Place {
        int64_t offset;
        int cell;
        int channel;
    };

    Elements(const Grid& grid, const Field& field)
        : offset_(field.offset), axes_{{{field.channels, field.channel_stride, 0, 1},
                                        {grid.columns, field.column_stride, 1, 0},
                                        {grid.rows, field.row_stride, grid.columns, 0}}} {
        std::sort(axes_.begin(), axes_.end(), [](const Axis& a, const Axis& b) {
            return std::pair(a.count == 1, a.stride) < std::pair(b.count == 1, b.stride);
        });
    }

    size_t count() const { return size_t{1} * axes_[0].count * axes_[1].count * axes_[2].count; }

    /// As long as the layout allows. All elements are a whole number of these.
    AtLeast::Runs first_runs(const TensorView& tensor) const {
        const size_t width = size_of(tensor.info->type);
        AtLeast::Runs runs{tensor.data + offset_, 1, 1, 0};
        for (const Axis& axis : axes_) {
            if (axis.stride != static_cast<int64_t>(runs.length * width)) {
                runs.count = axis.count;
                runs.stride = axis.stride;
                break;
            }
            runs.length *= axis.count;
        }
        return runs;
    }

    Place place_of(size_t number) const {
        Place place{offset_, 0, 0};
        for (const Axis& axis : axes_) {
            const size_t count = axis.count;
            const int index = number < count ? std::exchange(number, 0)
                                             : std::exchange(number, number / count) % count;
            place.offset += index * axis.stride;
            place.cell += index * axis.cell_step;
            place.channel += index * axis.channel_step;
        }
        return place;
    }

private:
    struct Axis {
        int count;
        int64_t stride;
        int cell_step;
        int channel_step;
    };

    int64_t offset_;
    std::array<Axis, 3> axes_;
};

/// Calls `visit(cell, channel, value)` for the elements of a field that pass.
template <typename Visit>
void for_each_passing(const TensorView& tensor, const Grid& grid, const Field& field,
                      const AtLeast& test, Visit visit) {
    const Elements elements(grid, field);
    AtLeast::Runs runs = elements.first_runs(tensor);
    for (size_t first = 0; first < elements.count(); first += runs.length * runs.count) {
        runs.first = tensor.data + elements.place_of(first).offset;
        for (size_t run = 0; (run = test.skip_runs(runs, run)) < runs.count; ++run) {
            for (size_t at = 0; (at = test.find(runs[run], at, runs.length)) < runs.length; ++at) {
                const Elements::Place place = elements.place_of(first + run * runs.length + at);
                visit(place.cell, place.channel, tensor.at_byte(place.offset));
            }
        }
    }
}

struct BestClass {
    int id = 0;
    float value = -INFINITY;
};

BestClass best_passing_class(const TensorView& tensor, const Field& classes, const Cell& cell,
                             const AtLeast& test) {
    const bool adjacent =
        classes.channel_stride == static_cast<int64_t>(size_of(tensor.info->type));
    const int64_t start = cell.offset(classes);
    BestClass best;
    for (int id = 0; id < classes.channels; ++id) {
        if (adjacent)
            id = test.find(tensor.data + start, id, classes.channels);
        if (id == classes.channels)
            break;
        const int64_t offset = start + id * classes.channel_stride;
        if (test.passes(tensor.data + offset) && tensor.at_byte(offset) > best.value)
            best = {id, tensor.at_byte(offset)};
    }
    return best;
}

BestClass softmax_winner(const Field& classes, const Cell& cell) {
    BestClass best;
    for (int id = 0; id < classes.channels; ++id) {
        if (cell.value(classes, id) > best.value)
            best = {id, cell.value(classes, id)};
    }
    float total = 0;
    for (int id = 0; id < classes.channels; ++id)
        total += std::exp(cell.value(classes, id) - best.value);
    return {best.id, 1 / total};
}

/// A class's number as a row gives it. Anything else becomes -1, which the decoder refuses.
int to_class_id(float value) {
    return value >= 0 && value < kMaxClasses && std::abs(value - std::round(value)) < 0.01F
               ? static_cast<int>(std::lround(value))
               : -1;
}

} // namespace

struct CandidateFinder::Search {
    const Head& head;
    const std::vector<Grid>& grids;
    const std::vector<TensorView>& tensors;
    float threshold;

    bool has_logits() const { return head.scores == ScoreKind::Logits; }
    float probability(float value) const { return has_logits() ? sigmoid(value) : value; }

    AtLeast test_for(const Field& field) const {
        // A little low, so that rounding in the logarithm loses no score on the threshold.
        const float least = threshold * 0.9999F;
        return {*tensors[field.output].info, has_logits() ? std::log(least / (1 - least)) : least};
    }
};

const std::vector<Candidate>& CandidateFinder::find(const Head& head,
                                                    const std::vector<Grid>& grids,
                                                    const std::vector<TensorView>& tensors,
                                                    float threshold) {
    const Search search{head, grids, tensors, threshold};
    candidates_.clear();
    for (int grid = 0; grid < static_cast<int>(grids.size()); ++grid) {
        // An empty list may have no memory at all.
        if (grids[grid].columns == 0)
            continue;
        if (grids[grid].objectness)
            find_by_objectness(search, grid);
        else
            find_by_class(search, grid);
    }

    const auto fails = [&](const Candidate& c) {
        return !(c.score >= threshold && c.score > 0 && std::isfinite(c.score));
    };
    candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), fails),
                      candidates_.end());
    sort_best_first();
    return candidates_;
}

/// Many are first dealt into short piles by score, which keeps the time linear.
void CandidateFinder::sort_best_first() {
    constexpr size_t kFew = 256;
    const auto is_better = [](const Candidate& a, const Candidate& b) {
        return std::tie(b.score, a.grid, a.cell) < std::tie(a.score, b.grid, b.cell);
    };
    if (candidates_.size() <= kFew)
        return std::sort(candidates_.begin(), candidates_.end(), is_better);

    // Positive floats are ordered as their bits are.
    const auto [best, worst] =
        std::minmax_element(candidates_.begin(), candidates_.end(), is_better);
    const auto below_best = [top = bit_cast<uint32_t>(best->score)](const Candidate& candidate) {
        return top - bit_cast<uint32_t>(candidate.score);
    };
    int shift = 0;
    while (below_best(*worst) >> shift > candidates_.size())
        ++shift;

    pile_ends_.assign((below_best(*worst) >> shift) + 2, 0);
    for (const Candidate& candidate : candidates_)
        ++pile_ends_[(below_best(candidate) >> shift) + 1];
    std::partial_sum(pile_ends_.begin(), pile_ends_.end(), pile_ends_.begin());
    unsorted_ = candidates_;
    for (const Candidate& candidate : unsorted_)
        candidates_[pile_ends_[below_best(candidate) >> shift]++] = candidate;

    int start = 0;
    for (const int end : pile_ends_) {
        if (end - start > 1)
            std::sort(candidates_.begin() + start, candidates_.begin() + end, is_better);
        start = end;
    }
}

void CandidateFinder::find_by_class(const Search& search, int grid_index) {
    const Grid& grid = search.grids[grid_index];
    const size_t cells = static_cast<size_t>(grid.rows) * grid.columns;
    candidate_of_cell_.resize(std::max(candidate_of_cell_.size(), cells), -1);

    const size_t first = candidates_.size();
    for_each_passing(search.tensors[grid.classes.output], grid, grid.classes,
                     search.test_for(grid.classes), [&](int cell, int class_id, float value) {
                         int& index = candidate_of_cell_[cell];
                         if (index < 0) {
                             index = candidates_.size();
                             candidates_.push_back({-INFINITY, class_id, grid_index, cell});
                         }
                         if (value > candidates_[index].score)
                             candidates_[index] = {value, class_id, grid_index, cell};
                     });
    for (size_t index = first; index < candidates_.size(); ++index) {
        Candidate& candidate = candidates_[index];
        candidate.score = search.probability(candidate.score);
        candidate_of_cell_[candidate.cell] = -1;
    }
}

void CandidateFinder::find_by_objectness(const Search& search, int grid_index) {
    const Grid& grid = search.grids[grid_index];
    const AtLeast class_test = search.test_for(grid.classes);
    const auto best_class = [&](const Cell& cell) -> BestClass {
        if (search.head.numbers_classes) {
            const float number = cell.value(grid.classes);
            const float score =
                grid.class_score ? search.probability(cell.value(*grid.class_score)) : 1;
            return std::isfinite(number) ? BestClass{to_class_id(number), score} : BestClass();
        }
        if (search.head.family == Family::Yolov2 && search.has_logits())
            return softmax_winner(grid.classes, cell);
        const BestClass best =
            best_passing_class(search.tensors[grid.classes.output], grid.classes, cell, class_test);
        return {best.id, search.probability(best.value)};
    };

    // A score is a product of two probabilities, so each of them must reach the threshold.
    for_each_passing(search.tensors[grid.objectness->output], grid, *grid.objectness,
                     search.test_for(*grid.objectness), [&](int cell, int, float objectness) {
                         const BestClass best = best_class(Cell(search.tensors, grid, cell));
                         if (best.value > 0)
                             candidates_.push_back({search.probability(objectness) * best.value,
                                                    best.id, grid_index, cell});
                     });
}

} // namespace npu::yolo
