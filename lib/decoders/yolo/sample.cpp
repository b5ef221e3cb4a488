#include "decoders/yolo/sample.h"

namespace npu::yolo {

namespace {

constexpr int kRowsWanted = 300;
constexpr int kFewestRowsOfGrid = 32;

Range range_of_one(float value) {
    if (!std::isfinite(value))
        return {};
    // A tiny score is not the class 0.
    const float nearest = std::round(value);
    return {value, value, nearest == 0 ? value == 0 : std::abs(value - nearest) < 0.01F};
}

} // namespace

Spread::Spread(std::vector<float> values) : values_(std::move(values)) {
    values_.erase(std::remove_if(values_.begin(), values_.end(),
                                 [](float value) { return !std::isfinite(value); }),
                  values_.end());
    std::sort(values_.begin(), values_.end());
}

float Spread::quantile(float share) const {
    return empty() ? 0 : values_[static_cast<size_t>(share * (values_.size() - 1))];
}

float Spread::share_from(float least) const {
    const auto first = std::lower_bound(values_.begin(), values_.end(), least);
    return empty() ? 0 : static_cast<float>(values_.end() - first) / values_.size();
}

void Range::add(const Range& other) {
    *this = {std::min(least, other.least), std::max(most, other.most), is_whole && other.is_whole};
}

Sample::Sample(const Head& head, const std::vector<TensorView>& tensors, RangeCache& ranges)
    : head_(head), tensors_(tensors), ranges_(ranges) {
    const int each = std::max<int>(kRowsWanted / head.grids.size(), kFewestRowsOfGrid);
    const bool is_list = head.rows == Rows::List;
    for (const Grid& grid : head.grids)
        add_rows(grid, each, is_list);
    if (is_list || size() >= kFewestRowsOfGrid)
        return;
    // The table is mostly padding.
    rows_.clear();
    for (const Grid& grid : head.grids)
        add_rows(grid, each, true);
}

bool Sample::is_padding(const Grid& grid, const Cell& cell) const {
    if (head_.rows == Rows::List && head_.numbers_classes && cell.value(*grid.objectness) == 0)
        return true;
    const float first = cell.value(grid.box);
    bool is_flat = true;
    for (int channel = 0; channel < 4; ++channel) {
        const float value = cell.value(grid.box, channel);
        if (!std::isfinite(value))
            return true;
        is_flat = is_flat && value == first;
    }
    return is_flat && (head_.is_decoded() || (first == 0 && cell.value(grid.classes) == 0));
}

void Sample::add_rows(const Grid& grid, int most, bool takes_first) {
    const int count = grid.rows * grid.columns;
    const int step = takes_first ? 1 : std::max(count / most, 1);
    for (int index = 0, added = 0; index + step <= count && (added < most || !takes_first);
         index += step) {
        // Off the beat, or all would lie in a few columns of the grid.
        const Cell cell(tensors_, grid, index + (index / step * 37) % step);
        if (!is_padding(grid, cell)) {
            rows_.push_back({grid, cell});
            ++added;
        }
    }
}

Range Sample::range_of(const Grid& grid, const Field& channel) const {
    Range range;
    if (head_.rows == Rows::List) {
        for (const Row& row : rows_)
            range.add(range_of_one(row.cell.value(channel)));
        return range;
    }
    const int count = grid.rows * grid.columns;
    const auto [known, is_new] = ranges_.try_emplace({channel.output, channel.offset, count});
    for (int row = 0; is_new && row < grid.rows; ++row) {
        const int64_t start = channel.offset + row * channel.row_stride;
        for (int column = 0; column < grid.columns; ++column)
            known->second.add(range_of_one(
                tensors_[channel.output].at_byte(start + column * channel.column_stride)));
    }
    return known->second;
}

} // namespace npu::yolo
