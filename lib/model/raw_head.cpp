#include "model/raw_head.h"

#include <algorithm>

#include "model/anchor_head.h"
#include "model/feature_maps.h"

namespace npu {

namespace {

constexpr int kCocoClasses = 80;
constexpr int kCocoKeypointChannels = 17 * 3;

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

/// Finds the box, objectness and class channels in one level of an anchor-free head.
class LevelReader {
public:
    LevelReader(const HeadQuery& query, int mask_channels)
        : query_(query), family_(query.hints.family), box_channels_(box_channels_of(family_)),
          mask_channels_(mask_channels) {}

    std::optional<Grid> read(const Level& level) const {
        auto grid = level.maps.size() == 1 ? joined(level.maps[0].field) : apart(level.maps);
        if (grid) {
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

    std::optional<Grid> joined(const Field& all) const {
        if (box_channels_.empty())
            return std::nullopt;
        const int room = all.channels - mask_channels_;
        const auto split_at = [&](int box, int classes) {
            return grid_of(all.slice(0, box), all.slice(box, classes), std::nullopt);
        };

        const int likely = query_.likely_class_count().value_or(kCocoClasses);
        if (family_ == Family::Yolox || (!family_ && room == 5 + likely)) {
            if (room < 6)
                return std::nullopt;
            return grid_of(all.slice(0, 4), all.slice(5, room - 5), all.slice(4, 1));
        }
        // Without a family, the count must be the user's or the whole shape a stock model's.
        if (contains(box_channels_, room - likely))
            return split_at(room - likely, likely);

        if (!family_ || (family_ == Family::Yolov6 && room > 68))
            refuse("which channels are boxes and which are classes",
                   "Set family, and labels or the .modelinfo key class-count.");
        const int box = room > box_channels_[0] ? box_channels_[0] : 4;
        if (room <= box)
            return std::nullopt;
        return split_at(box, std::min(room - box, query_.hints.class_count.value_or(room)));
    }

    std::optional<Grid> apart(const Maps& maps) const {
        const auto box = find_box(maps);
        if (!box)
            return std::nullopt;
        Maps rest = without(maps, *box);
        if (const Maps masks = with_channels(rest, mask_channels_);
            masks.size() == 1 && rest.size() > 1)
            rest = without(rest, masks[0]);

        const bool like_yolox = box->channels() == 4 && rest.size() == 2 && rest[0].channels() == 1;
        if (family_ == Family::Yolox && !like_yolox)
            return std::nullopt;
        if (like_yolox && family_.value_or(Family::Yolox) == Family::Yolox)
            return grid_of(box->field, rest[1].field, rest[0].field);
        return grid_of(box->field, find_classes(rest).field, std::nullopt);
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
               "Set labels or the .modelinfo key class-count, or role=scores for those outputs.");
    }

    const HeadQuery& query_;
    std::optional<Family> family_;
    std::vector<int> box_channels_;
    int mask_channels_;
};

std::optional<Head> anchor_free_head(const HeadQuery& query, const Pyramid& pyramid) {
    Head head;
    const LevelReader reader(query, pyramid.mask_channels);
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
    if (head && !query.hints.scores) {
        head->scores = ScoreKind::Logits;
        head->scores_assumed = true;
        query.assumptions.emplace_back("scores that are logits (scores)");
    }
    return head;
}

} // namespace npu
