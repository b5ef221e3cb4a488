// What the values say of a reading's scores and classes.

#include "decoders/yolo/witness.h"
#include "model/labels.h"

namespace npu::yolo {

namespace {

using Row = Sample::Row;

/// Leaves room for quantised probabilities.
constexpr float kSlack = 0.1F;
/// Where nothing is, a class without an objectness scores less than this.
constexpr float kFaint = 5e-5F;
/// Among more classes than this, a rare one is as faint as an objectness.
constexpr int kFewClasses = 8;
/// No network is surer than this.
constexpr float kLargestLogit = 50;

float probability(const Head& head, float value) {
    return head.scores == ScoreKind::Logits ? sigmoid(value) : value;
}

float best_value(const Field& field, const Cell& cell) {
    float best = -INFINITY;
    for (int channel = 0; channel < field.channels; ++channel)
        best = std::max(best, cell.value(field, channel));
    return best;
}

Field first_factor(const Head& head, const Grid& grid) {
    return head.numbers_classes ? *grid.objectness : grid.classes;
}

class ScoreWitness {
public:
    ScoreWitness(const Sample& sample, const Hints& hints, Reading& reading, Testimony& testimony)
        : sample_(sample), hints_(hints), reading_(reading), head_(reading.head),
          grid_(head_.grids[0]), testimony_(testimony) {}

    void examine() {
        if (head_.numbers_classes && !has_class_numbers())
            return;
        if (!settle_kind() || !has_fitting_second_factor())
            return;
        if (head_.has_anchors() && head_.scores == ScoreKind::Probabilities &&
            !holds_probabilities(
                sample_.range([](const Grid& grid) { return grid.box.slice(0, 2); })))
            refute("its boxes lack the sigmoid that its scores have. Cut the model before its "
                   "sigmoids");
        if (!head_.is_decoded() && !head_.has_anchors() && testimony_.has_many_rows() &&
            has_softmax())
            refute("its classes add up to 1 in each cell");
        // A short list may well hold nothing but objects.
        const bool has_background = head_.rows != Rows::List || !head_.numbers_classes;
        if (testimony_.has_many_rows() && has_background && !floods())
            weigh_background();
        weigh_whole_scores();
    }

private:
    template <typename... Parts>
    bool refute(const Parts&... clause) {
        testimony_.fault = concat(clause...);
        return false;
    }

    void doubt(bool is_odd) { testimony_.doubts += is_odd ? 1 : 0; }

    bool holds_probabilities(const Range& range) const {
        // A quantiser shared with the boxes has already been warned of.
        const TensorInfo& tensor = sample_.rows()[0].cell.info(first_factor(head_, grid_));
        const float step = is_integer(tensor.type) ? tensor.quantization.scale : 0;
        return range.least >= -kSlack && range.most <= 1 + kSlack + step;
    }

    bool has_class_numbers() {
        if (grid_.batch) {
            const Range batch = sample_.range([](const Grid& grid) { return *grid.batch; });
            if (batch.least < 0 || batch.most > 0)
                return refute("the column of the picture's number is not 0");
        }
        const Range ids = sample_.range([](const Grid& grid) { return grid.classes; });
        // Some exporters mark an unused row with the class -1.
        if (!ids.is_whole || ids.least < -1 || ids.most >= kMaxClasses)
            return refute("the class column does not hold whole numbers");
        if (head_.class_count > 0 && ids.most >= head_.class_count)
            return refute("it has the class ", ids.most, " of only ", head_.class_count);
        return true;
    }

    bool settle_kind() {
        const Range scores =
            sample_.range([&](const Grid& grid) { return first_factor(head_, grid); });
        if (scores.empty())
            return true;
        const float extreme = scores.most > 1 + kSlack ? scores.most : scores.least;
        if (holds_probabilities(scores)) {
            if (hints_.scores == ScoreKind::Logits && testimony_.has_many_rows())
                return refute("all its scores lie between 0 and 1, so they are not logits");
            head_.scores = hints_.scores.value_or(ScoreKind::Probabilities);
            return true;
        }
        const Spread typical = sample_.spread(
            [&](const Row& row) { return row.cell.value(first_factor(head_, row.grid)); });
        const bool may_be_logits = hints_.scores == ScoreKind::Logits || !head_.is_decoded() ||
                                   (typical.median() < 0 && scores.most < kLargestLogit);
        if (hints_.scores == ScoreKind::Probabilities || !may_be_logits)
            return refute("it has a score of ", extreme, ", which is not a probability");
        head_.scores = ScoreKind::Logits;
        return true;
    }

    bool has_fitting_second_factor() {
        const auto factor = [&](const Grid& grid) {
            return head_.numbers_classes ? grid.class_score : grid.objectness;
        };
        if (!factor(grid_))
            return true;
        const Range range = sample_.range([&](const Grid& grid) { return *factor(grid); });
        if (head_.scores == ScoreKind::Probabilities && !range.empty() &&
            !holds_probabilities(range))
            return refute("it has an objectness of ", range.most > 1 ? range.most : range.least,
                          ", though its class scores are probabilities");
        // The class's own score is of the winner, which a table rarely has at exactly 0.
        doubt(head_.numbers_classes && range.most == 0);
        if (!head_.numbers_classes && head_.is_decoded() && range.least > 0.999F &&
            range.most < 1.001F && reading_.natural_family == Family::YoloxDecoded)
            reading_.natural_family = Family::Yolov6;
        return true;
    }

    /// As other kinds of head have. A YOLO without anchors gives each class a sigmoid.
    bool has_softmax() const {
        const auto adds_up = [](const Row& row) {
            float sum = 0;
            for (int channel = 0; channel < row.grid.classes.channels; ++channel)
                sum += row.cell.value(row.grid.classes, channel);
            return std::abs(sum - 1) < 0.02F;
        };
        return head_.class_count > 1 && sample_.share(adds_up) > 0.9F;
    }

    /// However many objects there are, many cells show none.
    bool floods() {
        const Spread all = sample_.spread([&](const Row& row) { return score_of(head_, row); });
        bool floods = all.quantile(0.25F) >= 0.05F && all.share_from(0.25F) >= 0.2F;
        for (size_t index = 0; !floods && head_.grids.size() > 1 && index < head_.grids.size();
             ++index) {
            const Grid& grid = head_.grids[index];
            const Spread own = sample_.spread(
                [&](const Row& row) { return &row.grid == &grid ? score_of(head_, row) : NAN; });
            floods = grid.rows * grid.columns >= kFewestCells && own.share_from(0.25F) >= 0.9F;
        }
        if (floods)
            refute("it would find objects nearly everywhere");
        return floods;
    }

    /// Beside an objectness, class scores are trained only on objects, and are high everywhere.
    /// Without one, they are low wherever nothing is.
    void weigh_background() {
        if (head_.numbers_classes || head_.has_anchors())
            return;
        const Spread classes = sample_.spread([&](const Row& row) {
            return probability(head_, best_value(row.grid.classes, row.cell));
        });
        if (!grid_.objectness)
            return doubt((classes.varies() && classes.median() >= 0.1F) ||
                         has_objectness_for_class());
        const Spread objectness = sample_.spread([&](const Row& row) {
            return probability(head_, row.cell.value(*row.grid.objectness));
        });
        const bool is_always_one = objectness.quantile(0) > 0.999F;
        const Range range = sample_.range([](const Grid& grid) { return *grid.objectness; });
        if (objectness.median() > 0.5F && range.least < range.most)
            refute("its objectness is high nearly everywhere");
        const bool are_conditional =
            classes.median() >=
            (head_.class_count > kFewClasses
                 ? std::max(0.02F, 30 * objectness.median())
                 : std::max(kFaint, (reading_.rank == 0 ? 1 : 30) * objectness.median()));
        doubt((classes.varies() || objectness.varies()) && !is_always_one && !are_conditional);
    }

    /// In a layout that is not the usual one, a first or last class far below the others is no
    /// class.
    bool has_objectness_for_class() const {
        if (reading_.rank == 0 || head_.class_count < 2 || head_.class_count > kFewClasses)
            return false;
        const auto median = [&](int first, int count) {
            const auto best = [&](const Row& row) {
                return probability(head_,
                                   best_value(row.grid.classes.slice(first, count), row.cell));
            };
            return sample_.spread(best).median();
        };
        const int others = head_.class_count - 1;
        const auto is_far_below = [](float one, float rest) {
            return one > 0 && rest >= std::max(kFaint, 100 * one);
        };
        return is_far_below(median(0, 1), median(1, others)) ||
               is_far_below(median(others, 1), median(0, others));
    }

    /// Scores that are all 0 or 1 are more likely numbers.
    void weigh_whole_scores() {
        constexpr int kMostClassesInDoubt = 3;
        if (head_.numbers_classes)
            return doubt(sample_.range([](const Grid& grid) { return *grid.objectness; }).is_whole);
        if (!head_.is_decoded() || head_.class_count > kMostClassesInDoubt ||
            !(testimony_.has_many_rows() || head_.rows == Rows::List))
            return;
        bool has_zeros_only = false;
        bool has_no_zero = false;
        for (int channel = grid_.objectness ? -1 : 0; channel < head_.class_count; ++channel) {
            const Range range = sample_.range([&](const Grid& grid) {
                return channel < 0 ? *grid.objectness : grid.classes.slice(channel, 1);
            });
            const bool is_factor = grid_.objectness && (channel < 0 || head_.class_count == 1);
            doubt(range.is_whole && range.least == 0 && (range.most == 1 || is_factor));
            has_zeros_only |= range.least == 0 && range.most == 0;
            has_no_zero |= range.least > 0 && range.least < range.most;
        }
        // One sigmoid does not round to 0 in every cell of a class, and in no cell of another.
        doubt(has_zeros_only && has_no_zero);
    }

    const Sample& sample_;
    const Hints& hints_;
    Reading& reading_;
    Head& head_;
    const Grid& grid_;
    Testimony& testimony_;
};

} // namespace

float score_of(const Head& head, const Row& row) {
    const Grid& grid = row.grid;
    const auto factor = [&](const std::optional<Field>& field) {
        return field ? probability(head, best_value(*field, row.cell)) : 1;
    };
    return factor(grid.objectness) * factor(head.numbers_classes ? grid.class_score : grid.classes);
}

void examine_scores(const Sample& sample, const Hints& hints, Reading& reading,
                    Testimony& testimony) {
    ScoreWitness(sample, hints, reading, testimony).examine();
}

} // namespace npu::yolo
