#include "decoders/yolo/raw_heads.h"

#include <numeric>

#include "decoders/yolo/extras.h"

namespace npu::yolo {

namespace {

constexpr int kCocoClasses = 80;
constexpr size_t kMostMaps = 4;
constexpr size_t kMostLevels = 6;
/// Four direct distances, or 16 or 17 bins for each.
constexpr int kBoxChannels[] = {64, 4, 68};

enum class Part { Box, Objectness, Scores };
using Parts = std::vector<Part>;

/// How each level of a head is read.
struct Plan {
    /// The first map holds all of these in this order, or else each has the next map.
    Parts parts;
    bool is_joined;
    int box_channels;
    ExtrasGuess guess;

    bool has_objectness() const { return parts.size() == 3; }
    bool is_in_usual_order() const { return std::is_sorted(parts.begin(), parts.end()); }
    size_t maps_needed() const { return is_joined ? 1 : parts.size(); }
};

std::vector<Plan> plans_for(const ExtrasGuess& guess) {
    std::vector<Plan> plans;
    for (const int channels : kBoxChannels) {
        for (Parts parts :
             {Parts{Part::Box, Part::Scores}, Parts{Part::Box, Part::Objectness, Part::Scores}}) {
            if (parts.size() == 3 && channels != 4)
                continue;
            plans.push_back({parts, false, channels, guess});
            do
                plans.push_back({parts, true, channels, guess});
            while (std::next_permutation(parts.begin(), parts.end()));
        }
    }
    return plans;
}

bool is_written_by(Family family, const Plan& plan) {
    if (!plan.is_in_usual_order() || is_yolox(family) != plan.has_objectness())
        return false;
    switch (family) {
    case Family::Yolov6:
    case Family::PpYoloe:
        return plan.box_channels != 64;
    case Family::Yolov8:
    case Family::Yolov10:
        return plan.box_channels != 68;
    case Family::Yolo26:
    case Family::Yolox:
        return plan.box_channels == 4;
    default:
        return false;
    }
}

class PyramidReader {
public:
    PyramidReader(const HeadQuery& query, const Pyramid& pyramid)
        : query_(query), hints_(query.hints), pyramid_(pyramid), maps_(pyramid.levels[0].maps) {}

    /// `order` says which map of a level has which part, the extras, and then none.
    void read(const Plan& plan, const std::vector<size_t>& order, Readings& readings) const {
        const auto twins = find_twins(order);
        // Nothing ties the order of outputs in one level to that in another.
        const unsigned variants = twins ? 1U << (pyramid_.levels.size() - 1) : 1;
        for (unsigned swapped = 0; swapped < variants; ++swapped) {
            Head head;
            for (const Level& level : pyramid_.levels) {
                std::vector<size_t> own = order;
                if ((swapped << 1) >> head.grids.size() & 1)
                    std::swap(own[twins->first], own[twins->second]);
                const auto grid = grid_of(plan, level, own);
                if (!grid)
                    break;
                head.grids.push_back(*grid);
            }
            if (head.grids.size() < pyramid_.levels.size())
                continue;
            if (auto reading = reading_of(plan, std::move(head))) {
                reading->has_twin_outputs = twins.has_value();
                readings.push_back(std::move(*reading));
            }
        }
    }

private:
    /// Two places in `order` whose maps have the same shape.
    std::optional<std::pair<size_t, size_t>> find_twins(const std::vector<size_t>& order) const {
        for (size_t second = 1; second < order.size(); ++second) {
            for (size_t first = 0; first < second; ++first) {
                if (maps_[order[first]].channels() == maps_[order[second]].channels())
                    return std::pair(first, second);
            }
        }
        return std::nullopt;
    }

    std::optional<Grid> grid_of(const Plan& plan, const Level& level,
                                const std::vector<size_t>& order) const {
        const auto map = [&](size_t place) { return level.maps[order[place]].field; };
        const size_t spare = order.size() - plan.maps_needed();
        // Some toolchains add a plane with the sum of each cell's class probabilities.
        if (spare > 2 || (spare == 2 && (map(order.size() - 1).channels != 1 ||
                                         plan.guess.channels == 0 || plan.has_objectness())))
            return std::nullopt;

        Grid grid;
        grid.rows = level.rows;
        grid.columns = level.columns;
        grid.stride = level.stride;
        const int fixed = plan.box_channels + (plan.has_objectness() ? 1 : 0);
        const int room =
            plan.is_joined ? map(0).channels - fixed : map(plan.parts.size() - 1).channels;
        const int classes =
            classes_in(room, spare == 0 && plan.is_joined ? plan.guess : ExtrasGuess(), hints_);
        if (classes == 0 ||
            (classes < room && !(plan.is_joined && plan.is_in_usual_order() && spare == 0)))
            return std::nullopt;

        int first = 0;
        for (size_t place = 0; place < plan.parts.size(); ++place) {
            const Part part = plan.parts[place];
            const int width = part == Part::Box      ? plan.box_channels
                              : part == Part::Scores ? classes
                                                     : 1;
            const Field field = plan.is_joined ? map(0).slice(first, width) : map(place);
            if (field.channels != width)
                return std::nullopt;
            (part == Part::Box      ? grid.box
             : part == Part::Scores ? grid.classes
                                    : grid.objectness.emplace()) = field;
            first += width;
        }
        if (spare > 0)
            grid.extras = map(plan.maps_needed());
        else if (plan.is_joined)
            grid.extras = map(0).from(first);
        return keeps_roles(grid, level) ? std::optional(grid) : std::nullopt;
    }

    bool keeps_roles(const Grid& grid, const Level& level) const {
        return std::all_of(level.maps.begin(), level.maps.end(), [&](const FeatureMap& map) {
            const auto role = hints_.roles.find(map.field.output);
            return role == hints_.roles.end() ||
                   (role->second == Role::Boxes ? grid.box : grid.classes).output == role->first;
        });
    }

    std::optional<Reading> reading_of(const Plan& plan, Head head) const {
        const Grid& grid = head.grids[0];
        head.class_count = grid.classes.channels;
        head.coding = plan.has_objectness() ? BoxCoding::CellOffsets : BoxCoding::Distances;
        head.scores = ScoreKind::Logits;
        std::vector<const char*> words;
        words.reserve(plan.parts.size());
        for (const Part part : plan.parts)
            words.push_back(part == Part::Scores       ? "scores"
                            : part == Part::Objectness ? "objectness"
                            : plan.has_objectness()    ? "offsets"
                                                       : "distances");
        head.columns = join(words, ",");
        const int unused = grid.extras.channels - plan.guess.channels;
        if (!apply(plan.guess, hints_, pyramid_.prototypes, head))
            return std::nullopt;

        Reading reading{std::move(head)};
        reading.rank = rank_of(plan, reading.head, unused);
        reading.natural_family = plan.has_objectness()          ? Family::Yolox
                                 : reading.head.yolo26_formulas ? Family::Yolo26
                                 : plan.box_channels == 68      ? Family::Yolov6
                                                                : Family::Yolov8;
        reading.is_familys_own = !hints_.family || is_written_by(*hints_.family, plan);
        return reading;
    }

    int rank_of(const Plan& plan, const Head& head, int unused) const {
        const bool is_sum = unused == 1 && !plan.is_joined && !plan.has_objectness();
        // Beside COCO's classes, one more plane is more often their sum than an angle.
        const int for_extras = is_sum       ? (head.class_count == kCocoClasses ? 1 : 3)
                               : unused > 0 ? 4
                               : head.extras == Extras::Angle && plan.is_joined && !hints_.extras
                                   ? Reading::kUnusual
                                   : plan.guess.rank;
        if (!plan.is_joined)
            return for_extras + rank_apart(plan, head.class_count);
        const bool is_lone_map = pyramid_.levels.size() == 1 && !hints_.family;
        const int rank = rank_joined(plan, head.class_count);
        const bool is_known = plan.is_in_usual_order() && !(is_lone_map && rank > 0) &&
                              (maps_.size() == 1 || plan.guess.channels > 0 || hints_.class_count);
        return for_extras + rank + (is_known ? 0 : Reading::kUnusual);
    }

    bool has_bins_of_family(const Plan& plan) const {
        return plan.box_channels == 64 &&
               (hints_.family == Family::Yolov8 || hints_.family == Family::Yolov10);
    }

    int rank_apart(const Plan& plan, int classes) const {
        if (const auto likely = query_.likely_class_count())
            return classes == *likely ? 0 : 4;
        // One class with COCO's keypoints, as against an objectness with classes.
        if (plan.has_objectness())
            return classes == KeypointShape().channels() ? 3 : 0;
        return hints_.family && !has_bins_of_family(plan) ? 1 : 0;
    }

    /// One label too many or too few turns 4 into 5, and 4 + 80 is also 64 + 20.
    int rank_joined(const Plan& plan, int classes) const {
        const auto likely = query_.likely_class_count();
        const bool is_certain = hints_.class_count || hints_.family || classes == kCocoClasses;
        if (classes == likely && (plan.box_channels > 4 || is_certain))
            return 0;
        if (classes == kCocoClasses && (plan.box_channels > 4 || plan.has_objectness()))
            return likely ? 1 : 0;
        return has_bins_of_family(plan) ? 1 : 2;
    }

    const HeadQuery& query_;
    const Hints& hints_;
    const Pyramid& pyramid_;
    const std::vector<FeatureMap>& maps_;
};

} // namespace

Readings anchor_free_readings(const HeadQuery& query, const Pyramid& pyramid) {
    const auto& maps = pyramid.levels[0].maps;
    const auto has_anchor_axis = [](const FeatureMap& map) { return map.anchors > 1; };
    if (maps.size() > kMostMaps || pyramid.levels.size() > kMostLevels ||
        std::any_of(maps.begin(), maps.end(), has_anchor_axis))
        return {};

    const PyramidReader reader(query, pyramid);
    Readings readings;
    for (const ExtrasGuess& guess : guess_extras(query.hints, pyramid.prototypes, false)) {
        for (const Plan& plan : plans_for(guess)) {
            if (plan.maps_needed() > maps.size())
                continue;
            std::vector<size_t> order(maps.size());
            std::iota(order.begin(), order.end(), 0);
            do
                reader.read(plan, order, readings);
            while (std::next_permutation(order.begin(), order.end()));
        }
    }
    return readings;
}

} // namespace npu::yolo
