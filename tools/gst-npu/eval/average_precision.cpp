#include "eval/average_precision.h"

#include <algorithm>

namespace npu::cli {

namespace {

constexpr int kThresholds = 10;
constexpr int kAt50 = 0;
constexpr int kAt75 = 5;
constexpr int kRecallSteps = 101;
constexpr size_t kMostPerCategory = 100;

struct SizeRange {
    double least;
    double most;

    bool holds(double area) const { return area >= least && area <= most; }
};

/// All, small, medium and large.
constexpr SizeRange kSizes[] = {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}};

double area_of(const Box& box) {
    return static_cast<double>(box.width()) * box.height();
}

/// IoU; with a crowd, the share of the box that lies in it.
double overlap(const Box& box, const Truth& truth) {
    const double width =
        std::min<double>(box.x2, truth.x + truth.width) - std::max<double>(box.x1, truth.x);
    const double height =
        std::min<double>(box.y2, truth.y + truth.height) - std::max<double>(box.y1, truth.y);
    if (width <= 0 || height <= 0)
        return 0;
    const double shared = width * height;
    return shared / (area_of(box) + (truth.crowd ? 0 : truth.width * truth.height - shared));
}

/// The free truth that overlaps most. One that counts goes before any that is ignored.
std::optional<size_t> best_truth(const double* overlaps, const std::vector<bool>& ignored,
                                 const std::vector<bool>& taken, double least) {
    std::optional<size_t> best;
    for (size_t index = 0; index < taken.size(); ++index) {
        const auto rank = [&](size_t at) {
            return std::pair<bool, double>(!ignored[at], overlaps[at]);
        };
        if (!taken[index] && overlaps[index] >= least && (!best || rank(index) >= rank(*best)))
            best = index;
    }
    return best;
}

template <typename Scored>
void sort_best_first(std::vector<Scored>& items) {
    std::stable_sort(items.begin(), items.end(),
                     [](const Scored& a, const Scored& b) { return a.score > b.score; });
}

} // namespace

void PrecisionScorer::Tally::add(const std::vector<Truth>& truths,
                                 const std::vector<Detection>& found) {
    const size_t first = detections.size();
    std::vector<double> overlaps;
    for (const Detection& detection : found) {
        detections.push_back({detection.score});
        for (const Truth& truth : truths)
            overlaps.push_back(overlap(detection.box, truth));
    }

    for (size_t range = 0; range < kSizeRanges; ++range) {
        std::vector<bool> ignored(truths.size());
        for (size_t index = 0; index < truths.size(); ++index)
            ignored[index] = truths[index].crowd || !kSizes[range].holds(truths[index].area);
        objects[range] += std::count(ignored.begin(), ignored.end(), false);

        for (int threshold = 0; threshold < kThresholds; ++threshold) {
            std::vector<bool> taken(truths.size());
            for (size_t index = 0; index < found.size(); ++index) {
                const auto truth = best_truth(overlaps.data() + index * truths.size(), ignored,
                                              taken, 0.5 + 0.05 * threshold);
                if (truth)
                    taken[*truth] = !truths[*truth].crowd;
                Outcome& outcome = detections[first + index].outcomes[range];
                if (truth ? ignored[*truth] : !kSizes[range].holds(area_of(found[index].box)))
                    outcome.ignored |= 1 << threshold;
                else if (truth)
                    outcome.hits |= 1 << threshold;
            }
        }
    }
}

std::pair<double, double> PrecisionScorer::Tally::curve(size_t range, int threshold) const {
    std::vector<double> at_hit;
    size_t counted = 0;
    for (const Judged& detection : detections) {
        const Outcome& outcome = detection.outcomes[range];
        counted += !(outcome.ignored >> threshold & 1);
        if (outcome.hits >> threshold & 1)
            at_hit.push_back((at_hit.size() + 1.0) / counted);
    }
    // The precision at a recall is the best that is reached at that recall or beyond.
    for (size_t hit = at_hit.size(); hit-- > 1;)
        at_hit[hit - 1] = std::max(at_hit[hit - 1], at_hit[hit]);

    const double wanted = objects[range];
    double sum = 0;
    size_t hit = 0;
    for (int step = 0; step < kRecallSteps; ++step) {
        while (hit < at_hit.size() && (hit + 1) / wanted < step * 0.01)
            ++hit;
        sum += hit < at_hit.size() ? at_hit[hit] : 0;
    }
    return {sum / kRecallSteps, at_hit.size() / wanted};
}

void PrecisionScorer::add_picture(const std::vector<Truth>& truths,
                                  std::vector<Detection> detections) {
    std::map<int, std::pair<std::vector<Truth>, std::vector<Detection>>> categories;
    for (const Truth& truth : truths)
        categories[truth.category].first.push_back(truth);
    sort_best_first(detections);
    for (const Detection& detection : detections) {
        if (auto& found = categories[detection.category].second; found.size() < kMostPerCategory)
            found.push_back(detection);
    }
    for (const auto& [category, boxes] : categories)
        tallies_[category].add(boxes.first, boxes.second);
}

std::map<int, Precision> PrecisionScorer::by_category() {
    std::map<int, Precision> results;
    for (auto& [category, tally] : tallies_) {
        if (tally.objects[0] == 0)
            continue;
        sort_best_first(tally.detections);
        Precision& result = results[category] = {tally.objects[0]};
        result.ap50 = tally.curve(0, kAt50).first;
        result.ap75 = tally.curve(0, kAt75).first;
        const std::array by_size{&result.ap, &result.small, &result.medium, &result.large};
        for (size_t range = 0; range < kSizeRanges; ++range) {
            for (int threshold = 0; tally.objects[range] && threshold < kThresholds; ++threshold) {
                const auto [precision, recall] = tally.curve(range, threshold);
                *by_size[range] = by_size[range]->value_or(0) + precision / kThresholds;
                if (range == 0)
                    result.recall = result.recall.value_or(0) + recall / kThresholds;
            }
        }
    }
    return results;
}

Precision mean_of(const std::map<int, Precision>& categories) {
    Precision mean;
    for (const auto& entry : categories)
        mean.objects += entry.second.objects;
    for (const auto measure :
         {&Precision::ap, &Precision::ap50, &Precision::ap75, &Precision::small, &Precision::medium,
          &Precision::large, &Precision::recall}) {
        double sum = 0;
        int count = 0;
        for (const auto& entry : categories) {
            sum += (entry.second.*measure).value_or(0);
            count += (entry.second.*measure).has_value();
        }
        if (count > 0)
            mean.*measure = sum / count;
    }
    return mean;
}

} // namespace npu::cli
