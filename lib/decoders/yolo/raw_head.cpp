#include "decoders/yolo/raw_head.h"

#include <algorithm>

#include "decoders/yolo/anchor_head.h"
#include "decoders/yolo/extras.h"
#include "decoders/yolo/feature_maps.h"

namespace npu {

namespace {

constexpr int kCocoClasses = 80;
constexpr int kCocoKeypointChannels = KeypointShape().channels();
constexpr int kYoloxFirstClass = 5; ///< After the box and the objectness.

using Maps = std::vector<FeatureMap>;

/// Four direct distances, or 16 or 17 bins for each.
std::vector<int> box_channels_of(std::optional<Family> family) {
    if (!family)
        return {4, 64, 68};
    switch (*family) {
    case Family::Yolov6:
        return {4, 68};
    case Family::Yolov8:
    case Family::Yolov10:
        return {64, 4};
    case Family::Yolo26:
    case Family::Yolox:
        return {4};
    default:
        return {};
    }
}

bool contains(const std::vector<int>& numbers, int number) {
    return std::count(numbers.begin(), numbers.end(), number) > 0;
}

template <typename Predicate>
Maps select(const Maps& maps, Predicate wanted) {
    Maps chosen;
    std::copy_if(maps.begin(), maps.end(), std::back_inserter(chosen), wanted);
    return chosen;
}

Maps with_channels(const Maps& maps, std::optional<int> channels) {
    return select(maps, [&](const FeatureMap& map) { return map.channels() == channels; });
}

Maps without(const Maps& maps, const FeatureMap& unwanted) {
    return select(maps,
                  [&](const FeatureMap& map) { return map.field.output != unwanted.field.output; });
}

/// Finds the box, objectness, class and extra channels in one level of an anchor-free head.
class LevelReader {
public:
    LevelReader(const HeadQuery& query, int extras)
        : query_(query), family_(query.hints.family), box_channels_(box_channels_of(family_)),
          extras_(extras) {}

    std::optional<Grid> read(const Level& level) const {
        const auto extras = find_extras(level.maps);
        const Maps maps = extras ? without(level.maps, *extras) : level.maps;
        auto grid = maps.size() == 1 ? joined(maps[0].field, extras ? 0 : extras_) : apart(maps);
        if (grid) {
            if (extras)
                grid->extras = extras->field;
            grid->rows = level.rows;
            grid->columns = level.columns;
            grid->stride = level.stride;
        }
        return grid;
    }

private:
    static Grid grid_of(const Field& box, const Field& classes, std::optional<Field> objectness) {
        Grid grid;
        grid.box = box;
        grid.classes = classes;
        grid.objectness = objectness;
        return grid;
    }

    [[noreturn]] void refuse(std::string_view doubt, std::string_view remedy) const {
        throw UnknownHead("The shapes ", query_.shapes(), " do not settle ", doubt, ". ", remedy);
    }

    std::optional<Grid> joined(const Field& all, int extras) const {
        if (box_channels_.empty())
            return std::nullopt;
        const int room = all.channels - extras;
        const int first_class = family_ ? first_class_in_family(room) : guess_first_class(room);
        const int classes = std::min(room - first_class, query_.hints.class_count.value_or(room));
        if (classes < 1)
            return std::nullopt;
        const Field scores = all.slice(first_class, classes);
        Grid grid = first_class == kYoloxFirstClass
                        ? grid_of(all.slice(0, 4), scores, all.slice(4, 1))
                        : grid_of(all.slice(0, first_class), scores, std::nullopt);
        grid.extras = all.from(first_class + classes);
        return grid;
    }

    int first_class_in_family(int room) const {
        if (family_ == Family::Yolox)
            return kYoloxFirstClass;
        if (const auto count = query_.likely_class_count();
            count && contains(box_channels_, room - *count))
            return room - *count;
        // YOLOv6 comes both with bins and without.
        if (family_ == Family::Yolov6 && room > 68)
            refuse_joined();
        return room > box_channels_[0] ? box_channels_[0] : 4;
    }

    int guess_first_class(int room) const {
        const auto count = query_.likely_class_count();
        const int before_classes = room - count.value_or(kCocoClasses);
        if (before_classes == 64 || before_classes == 68)
            return before_classes;
        // One label too many or too few turns 4 into 5, and 4 + 80 is also 64 + 20.
        const bool is_certain = query_.hints.class_count || count == kCocoClasses;
        if ((before_classes == 4 && is_certain) ||
            (before_classes == kYoloxFirstClass && (is_certain || !count)))
            return before_classes;
        if (room != 64 + kCocoClasses)
            refuse_joined();
        return 64;
    }

    [[noreturn]] void refuse_joined() const {
        const auto count = query_.likely_class_count();
        refuse(
            concat("which channels are boxes", count ? concat(", given ", *count, " classes") : ""),
            "Set family, and labels or the .modelinfo key class-count.");
    }

    /// The output of a level that can only be its extras.
    std::optional<FeatureMap> find_extras(const Maps& maps) const {
        const Maps fitting = select(
            maps, [&](const FeatureMap& map) { return map.channels() == extras_ && !map.role; });
        if (fitting.size() != 1 || maps.size() == 1)
            return std::nullopt;
        // Beside nothing but the boxes, it holds the classes.
        if (maps.size() == 2 && contains(box_channels_, without(maps, fitting[0])[0].channels()))
            return std::nullopt;
        return fitting[0];
    }

    std::optional<Grid> apart(const Maps& maps) const {
        const auto box = find_box(maps);
        if (!box)
            return std::nullopt;
        const Maps rest = without(maps, *box);

        const bool like_yolox = box->channels() == 4 && rest.size() == 2 && rest[0].channels() == 1;
        if (family_ == Family::Yolox && !like_yolox)
            return std::nullopt;
        if (family_ == Family::Yolox ||
            (like_yolox && !family_ && extras_ == 0 && !looks_like_pose(rest)))
            return grid_of(box->field, rest[1].field, rest[0].field);

        const FeatureMap classes = find_classes(rest);
        Grid grid = grid_of(box->field, classes.field, std::nullopt);
        if (rest.size() == 2)
            grid.extras = without(rest, classes)[0].field;
        return grid;
    }

    /// One class with keypoints, as against an objectness with classes.
    bool looks_like_pose(const Maps& one_and_many) const {
        const int many = one_and_many[1].channels();
        const auto count = query_.likely_class_count();
        return count ? count == 1 && many > 2 : many == kCocoKeypointChannels;
    }

    std::optional<FeatureMap> find_box(const Maps& maps) const {
        Maps boxes = select(maps, [&](const FeatureMap& map) {
            return contains(box_channels_, map.channels()) && map.role != Role::Scores;
        });
        if (boxes.empty())
            return std::nullopt;
        if (const Maps named =
                select(boxes, [](const FeatureMap& map) { return map.role == Role::Boxes; });
            !named.empty())
            boxes = named;
        if (boxes.size() == 1)
            return boxes[0];

        if (boxes.size() > 2 || boxes[0].channels() == boxes[1].channels())
            refuse("which outputs are boxes and which are scores",
                   "Set role=boxes or role=scores in each output's section of the .modelinfo.");
        if (const Maps classes = with_channels(boxes, query_.likely_class_count());
            !classes.empty())
            return without(boxes, classes[0])[0];
        if (family_ == Family::Yolov8 || family_ == Family::Yolov10)
            return with_channels(boxes, 64)[0];
        refuse("which outputs are boxes and which are scores",
               "Set family, labels or the .modelinfo key class-count.");
    }

    FeatureMap find_classes(const Maps& maps) const {
        if (maps.size() == 1)
            return maps[0];
        if (const Maps named =
                select(maps, [](const FeatureMap& map) { return map.role == Role::Scores; });
            named.size() == 1)
            return named[0];
        if (const Maps counted = with_channels(maps, query_.likely_class_count());
            counted.size() == 1)
            return counted[0];
        // One class with COCO's keypoints, or COCO's classes with a plane of their sums.
        if (maps.size() == 2 && maps[0].channels() == 1) {
            if (maps[1].channels() == kCocoKeypointChannels)
                return maps[0];
            if (maps[1].channels() == kCocoClasses)
                return maps[1];
        }
        refuse("which outputs are the class scores",
               "Set labels, the .modelinfo key class-count, task or keypoints, or role=scores for "
               "those outputs.");
    }

    const HeadQuery& query_;
    std::optional<Family> family_;
    std::vector<int> box_channels_;
    int extras_; ///< How many channels are known to be extras.
};

std::optional<Head> anchor_free_head(const HeadQuery& query, const Pyramid& pyramid) {
    Head head;
    const LevelReader reader(query, known_extras(query.hints, pyramid.prototypes));
    for (const Level& level : pyramid.levels) {
        const auto grid = reader.read(level);
        if (!grid)
            return std::nullopt;
        head.grids.push_back(*grid);
    }

    const Grid& first = head.grids[0];
    head.class_count = first.classes.channels;
    head.coding = first.objectness ? BoxCoding::CellOffsets : BoxCoding::Distances;
    head.family = query.hints.family.value_or(first.objectness ? Family::Yolox : Family::Yolov8);
    if (!query.hints.family)
        query.assumptions.push_back(concat(first.objectness ? "YOLOX" : "anchor-free",
                                           " heads with ", head.class_count,
                                           " classes (family, class-count)"));
    return head;
}

} // namespace

std::optional<Head> recognize_raw_head(const HeadQuery& query) {
    const auto pyramid = find_pyramid(query);
    if (!pyramid)
        return std::nullopt;
    auto head = uses_anchors(query, *pyramid) ? anchor_head(query, *pyramid)
                                              : anchor_free_head(query, *pyramid);
    if (!head)
        return std::nullopt;
    head->prototypes = pyramid->prototypes;
    if (!query.hints.scores) {
        head->scores = ScoreKind::Logits;
        head->scores_assumed = true;
        query.assumptions.emplace_back("scores that are logits (scores)");
    }
    return head;
}

} // namespace npu
