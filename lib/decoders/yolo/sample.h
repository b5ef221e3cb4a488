#pragma once

#include <tuple>

#include "decoders/yolo/cell.h"

// Statistics of one run's outputs, as one head sees them.

namespace npu::yolo {

/// Finite numbers, in rising order.
class Spread {
public:
    explicit Spread(std::vector<float> values);

    bool empty() const { return values_.empty(); }
    /// 0 if there are none.
    float quantile(float share) const;
    float median() const { return quantile(0.5F); }
    float share_from(float least) const;
    /// A value that is the same nearly everywhere is a filling, and says nothing.
    bool varies() const { return quantile(0.1F) != quantile(0.9F); }

private:
    std::vector<float> values_;
};

struct Range {
    float least = INFINITY;
    float most = -INFINITY;
    bool is_whole = true; ///< All are whole numbers.

    bool empty() const { return least > most; }
    void add(const Range& other);
};

/// Remembers the range of each channel, which most readings of a head have in common.
using RangeCache = std::map<std::tuple<size_t, int64_t, int>, Range>;

/// Some hundred cells of a head, spread over its grids, without those that only pad a table.
class Sample {
public:
    struct Row {
        const Grid& grid;
        Cell cell;
    };

    /// All three must outlive this.
    Sample(const Head& head, const std::vector<TensorView>& tensors, RangeCache& ranges);

    const std::vector<Row>& rows() const { return rows_; }
    int size() const { return rows_.size(); }

    template <typename ValueOf>
    Spread spread(ValueOf value_of) const {
        std::vector<float> values;
        values.reserve(rows_.size());
        for (const Row& row : rows_)
            values.push_back(value_of(row));
        return Spread(std::move(values));
    }

    template <typename Holds>
    float share(Holds holds) const {
        return static_cast<float>(std::count_if(rows_.begin(), rows_.end(), holds)) / size();
    }

    /// Of the finite values in the field that `field_of` picks, over the whole head. Of a list,
    /// only the sample counts.
    template <typename FieldOf>
    Range range(FieldOf field_of) const {
        Range all;
        for (const Grid& grid : head_.grids) {
            const Field field = field_of(grid);
            for (int channel = 0; channel < field.channels; ++channel)
                all.add(range_of(grid, field.slice(channel, 1)));
        }
        return all;
    }

private:
    bool is_padding(const Grid& grid, const Cell& cell) const;
    void add_rows(const Grid& grid, int most, bool takes_first);
    Range range_of(const Grid& grid, const Field& channel) const;

    const Head& head_;
    const std::vector<TensorView>& tensors_;
    RangeCache& ranges_;
    std::vector<Row> rows_;
};

} // namespace npu::yolo
