#include "decoders/common/dense_head.h"

#include "decoders/common/at_least.h"
#include "decoders/common/pixel_map.h"
#include "decoders/common/rivals.h"
#include "decoders/common/selection.h"
#include "decoders/common/shapes.h"
#include "model/input_keys.h"

namespace npu::dense {

namespace {

/// A score that passes, before anything else is read.
struct Hit {
    float score;
    int index;
    const Level* level;
    int x;
    int y;
    int anchor;
};

float logit_of(float probability) {
    return std::log(probability / (1 - probability));
}

template <typename Visit>
void for_each_site(const std::vector<TensorView>& tensors, const Level& level, Visit visit) {
    for (int y = 0; y < level.grid.height; ++y) {
        for (int x = 0; x < level.grid.width; ++x) {
            for (int anchor = 0; anchor < static_cast<int>(level.anchors.size()); ++anchor)
                visit(Site{tensors, level, x, y, anchor});
        }
    }
}

/// Whether its scores follow each other without a gap, anchor by anchor.
bool is_one_table(const Level& level, int64_t element) {
    const Field& field = level.scores;
    return field.value_step == element && field.anchor_step == field.count * element &&
           field.column_step == field.anchor_step * static_cast<int64_t>(level.anchors.size()) &&
           field.row_step == field.column_step * level.grid.width;
}

ScoreKind kind_of(const Head& head, const std::vector<TensorView>& tensors) {
    bool are_probabilities = true;
    for (const Level& level : head.levels) {
        const TensorInfo& info = *tensors[level.scores.output].info;
        const float slack = 0.02F + (is_integer(info.type) ? info.quantization.scale : 0);
        for_each_site(tensors, level, [&](const Site& site) {
            float sum = 0;
            for (int index = 0; index < level.scores.count; ++index) {
                const float value = site.at(level.scores, index);
                are_probabilities &= value > -slack && value < 1 + slack;
                sum += value;
            }
            are_probabilities &=
                !head.has_background || std::abs(sum - 1) < slack * level.scores.count;
        });
    }
    return are_probabilities ? ScoreKind::Probabilities : ScoreKind::Logits;
}

class DenseDecoder : public Decoder {
public:
    explicit DenseDecoder(Head head) : head_(std::move(head)) {
        head_.unread_classes += head_.has_background ? 1 : 0;
    }

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        if (!head_.kind)
            head_.kind = kind_of(head_, outputs.tensors);
        tensors_ = &outputs.tensors;
        options_ = &options;
        least_ = std::max(options.least_score(), kLeastScore);
        least_ = head_.lower ? head_.lower(least_) : least_;
        hits_.clear();
        for (const Level& level : head_.levels) {
            // Probabilities in planes of their own need no look at the background's.
            if (head_.has_background &&
                (has_logits() || level.scores.value_step <= level.scores.column_step))
                search_rivals(level);
            else
                search(level);
        }
        keep_the_best();

        Results results;
        for (const Hit& hit : hits_) {
            Object& object = results.objects.emplace_back();
            object.class_id = hit.index - head_.first_class;
            object.score = std::min(hit.score, 1.F);
            head_.locate({outputs.tensors, *hit.level, hit.x, hit.y, hit.anchor}, object);
            object.box = outputs.to_frame(object.box);
            for (Keypoint& point : object.keypoints)
                point.at = outputs.to_frame(point.at);
        }
        return results;
    }

private:
    static constexpr float kLeastScore = 1e-4F;
    static constexpr size_t kMostHits = kMaxDecodedObjects;

    bool has_logits() const { return head_.kind == ScoreKind::Logits; }

    void add(const Site& site, int index, float score) {
        if (score >= least_ && index >= head_.unread_classes &&
            is_wanted(index - head_.first_class, *options_))
            hits_.push_back({score, index, &site.level, site.x, site.y, site.anchor});
        if (hits_.size() == 2 * kMostHits)
            keep_the_best();
    }

    void keep_the_best() {
        if (hits_.size() <= kMostHits)
            return;
        std::nth_element(hits_.begin(), hits_.begin() + kMostHits, hits_.end(),
                         [](const Hit& a, const Hit& b) { return a.score > b.score; });
        hits_.resize(kMostHits);
    }

    Site site_at(const Level& level, size_t cell, size_t anchor) const {
        const int index = static_cast<int>(cell);
        return {*tensors_, level, index % level.grid.width, index / level.grid.width,
                static_cast<int>(anchor)};
    }

    /// Through the longest runs of adjacent scores, in their stored type.
    void search(const Level& level) {
        const Field& field = level.scores;
        const TensorView& tensor = (*tensors_)[field.output];
        const AtLeast test(*tensor.info, has_logits() ? logit_of(least_) : least_);
        const auto element = static_cast<int64_t>(size_of(tensor.info->type));
        const int cell_size = static_cast<int>(level.anchors.size()) * field.count;
        const bool has_whole_cells =
            (field.value_step == element || field.count == 1) &&
            (field.anchor_step == field.count * element || cell_size == field.count);
        const int each = has_whole_cells ? cell_size : 1;
        const auto [width, height] = level.grid;
        const bool has_whole_rows = field.column_step == each * element;
        const size_t row =
            field.row_step == width * field.column_step ? size_t{1} * width * height : width;
        const size_t cells = has_whole_rows ? row : 1; // Of one run.

        for (int first = 0; first < cell_size; first += each) {
            if (each == 1 && first % field.count < head_.unread_classes)
                continue;
            for (size_t start = 0; start < size_t{1} * width * height; start += row) {
                const AtLeast::Runs runs{
                    tensor.data + field.start + start / width * field.row_step +
                        first / field.count * field.anchor_step +
                        first % field.count * field.value_step,
                    cells * each, row / cells, static_cast<ptrdiff_t>(field.column_step)};
                for (size_t run = 0; (run = test.skip_runs(runs, run)) < runs.count; ++run) {
                    for (size_t at = 0; (at = test.find(runs[run], at, runs.length)) < runs.length;
                         ++at)
                        add_score(level, start + run + at / each,
                                  first + static_cast<int>(at % each));
                }
            }
        }
    }

    void add_score(const Level& level, size_t cell, int index_in_cell) {
        const Field& field = level.scores;
        const Site site = site_at(level, cell, index_in_cell / field.count);
        const float value = site.at(field, index_in_cell % field.count);
        add(site, index_in_cell % field.count, has_logits() ? sigmoid(value) : value);
    }

    /// A class can reach a probability only where its logit is near enough to the background's.
    void search_rivals(const Level& level) {
        const Field& field = level.scores;
        const TensorView& tensor = (*tensors_)[field.output];
        const DataType type = tensor.info->type;
        const size_t anchors = level.anchors.size();
        const size_t rows = level.size();
        const auto each_row = [&](auto skip) {
            for (size_t row = 0; (row = skip(row)) < rows; ++row)
                add_rivals(site_at(level, row / anchors, row % anchors));
        };
        const bool is_table = is_one_table(level, size_of(type));
        const std::byte* first = tensor.data + field.start;
        const float bar = has_logits() ? logit_of(least_) - 1e-3F : least_;

        if (is_table && has_logits() && type == DataType::Int8 && field.count == 2) {
            const int lead =
                std::ceil(std::clamp(bar / tensor.info->quantization.scale, -256.F, 256.F));
            each_row([&](size_t row) {
                return rivals::skip_logit_pairs(reinterpret_cast<const int8_t*>(first), row, rows,
                                                lead);
            });
        } else if (is_table && !has_logits() && type == DataType::Float32) {
            const rivals::ProbabilitySearch search(field.count, least_);
            each_row([&](size_t row) {
                return search.skip(reinterpret_cast<const float*>(first), row, rows);
            });
        } else {
            for_each_site(*tensors_, level, [&](const Site& site) {
                float best = site.at(field, 1);
                for (int index = 2; index < field.count; ++index)
                    best = std::max(best, site.at(field, index));
                if (best - (has_logits() ? site.at(field, 0) : 0) >= bar)
                    add_rivals(site);
            });
        }
    }

    void add_rivals(const Site& site) {
        const Field& field = site.level.scores;
        float peak = -INFINITY;
        float total = 0;
        for (int index = 0; index < field.count; ++index)
            peak = std::max(peak, site.at(field, index));
        for (int index = 0; index < field.count && has_logits(); ++index)
            total += std::exp(site.at(field, index) - peak);
        for (int index = 1; index < field.count; ++index) {
            const float value = site.at(field, index);
            add(site, index, has_logits() ? std::exp(value - peak) / total : value);
        }
    }

    Head head_;
    /// Of the current call.
    const std::vector<TensorView>* tensors_ = nullptr;
    const DecodeOptions* options_ = nullptr;
    float least_ = 0;
    std::vector<Hit> hits_;
};

} // namespace

float Site::at(const Field& field, int index) const {
    return tensors[field.output].at_byte(field.start + y * field.row_step + x * field.column_step +
                                         anchor * field.anchor_step + index * field.value_step);
}

Point Site::centre() const {
    return {level.origin.x + x * level.stride.x, level.origin.y + y * level.stride.y};
}

Prior Prior::moved(const Site& site, const Field& field, const std::array<float, 4>& variances,
                   bool has_y_first) const {
    const auto value = [&](int index) {
        return variances[index] * site.at(field, has_y_first ? index ^ 1 : index);
    };
    return {{centre.x + value(0) * size.x, centre.y + value(1) * size.y},
            {size.x * std::exp(value(2)), size.y * std::exp(value(3))}};
}

Box Prior::box() const {
    return {centre.x - size.x / 2, centre.y - size.y / 2, centre.x + size.x / 2,
            centre.y + size.y / 2};
}

Fit fit_for(const ModelFacts& model, Head head, Fit::Rank rank, const char* family,
            const std::array<const char*, 4>& order_mean_scale_resize) {
    Fit fit{rank};
    fit.class_count = head.levels[0].scores.count - head.first_class;
    fit.settings.set(kFamilyName, family, Source::Shapes);
    const char* const keys[] = {kColorOrder.name, kMean.name, kScale.name, kResize.name};
    for (size_t index = 0; index < std::size(keys); ++index)
        fit.settings.set(keys[index], order_mean_scale_resize[index], Source::Usual);
    if (const auto kind = choice_in(model.settings, kScores.name, kScoreKinds))
        head.kind = kind;
    fit.create = [head = std::move(head)] { return std::make_unique<DenseDecoder>(head); };
    return fit;
}

} // namespace npu::dense
