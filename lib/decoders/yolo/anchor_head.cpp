#include "decoders/yolo/anchor_head.h"

#include <algorithm>

namespace npu::yolo {

namespace {

/// Those of the makers' COCO models, finest level first.
std::vector<float> stock_anchors(Family family, size_t levels) {
    if (family == Family::Yolov2 && levels == 1)
        return {0.57273F, 0.677385F, 1.87446F, 2.06253F, 3.33843F,
                5.47434F, 7.88282F,  3.52778F, 9.77052F, 9.16828F};
    // The tiny models use their fourth anchor twice, and never their first.
    if ((family == Family::Yolov3 || family == Family::Yolov4) && levels == 2)
        return {23, 27, 37, 58, 81, 82, 81, 82, 135, 169, 344, 319};
    if ((family == Family::Yolov3 || family == Family::Yolov5) && levels == 3)
        return {10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326};
    if ((family == Family::Yolov4 || family == Family::Yolov7) && levels == 3)
        return {12, 16, 19, 36, 40, 28, 36, 75, 76, 55, 72, 146, 142, 110, 192, 243, 459, 401};
    if (family == Family::Yolov5 && levels == 4)
        return {19,  27,  44,  40,  38,  94,  96,  68,  86,  152, 180, 137,
                140, 301, 303, 264, 238, 542, 436, 615, 739, 380, 925, 792};
    return {};
}

std::vector<float> anchors_for(const HeadQuery& query, size_t levels) {
    if (query.hints.anchors)
        return *query.hints.anchors;
    auto anchors = stock_anchors(*query.hints.family, levels);
    if (anchors.empty())
        throw UnknownHead("The family has no stock anchors for the ", levels, " heads ",
                          shapes_of(query.model.outputs), ". Set anchors.");
    return anchors;
}

float centre_scale_of(Family family, const Pyramid& pyramid, int stride) {
    if (family == Family::Yolov5 || family == Family::Yolov7)
        return 2;
    if (family != Family::Yolov4)
        return 1;
    if (pyramid.levels.size() < 3 || stride >= 32)
        return 1.05F;
    return stride == 16 ? 1.1F : 1.2F;
}

/// The channels of one anchor, which has either a part of the channel axis or an axis.
std::optional<Field> field_of(const FeatureMap& map, int anchor, int anchors) {
    if (map.anchors == anchors) {
        Field field = map.field;
        field.offset += anchor * map.anchor_stride;
        return field;
    }
    if (map.anchors != 1 || map.channels() % anchors != 0)
        return std::nullopt;
    const int channels = map.channels() / anchors;
    return map.field.slice(anchor * channels, channels);
}

std::optional<Grid> grid_of(const HeadQuery& query, const Level& level, int anchor, int anchors,
                            int mask_channels) {
    std::vector<Field> fields;
    std::vector<std::optional<Role>> roles;
    for (const FeatureMap& map : level.maps) {
        const auto field = field_of(map, anchor, anchors);
        if (!field)
            return std::nullopt;
        fields.push_back(*field);
        const auto role = query.hints.roles.find(map.field.output);
        roles.push_back(role == query.hints.roles.end() ? std::nullopt
                                                        : std::optional(role->second));
    }

    Grid grid;
    if (fields.size() == 1 && fields[0].channels > 5 + mask_channels) {
        const int room = fields[0].channels - 5 - mask_channels;
        grid.box = fields[0].slice(0, 4);
        grid.objectness = fields[0].slice(4, 1);
        grid.classes = fields[0].slice(5, std::min(room, query.hints.class_count.value_or(room)));
        grid.extras = fields[0].from(5 + grid.classes.channels);
    } else if (fields.size() == 3 && fields[0].channels == 1) {
        if (fields[1].channels == fields[2].channels && !roles[1] && !roles[2])
            throw UnknownHead("The shapes ", shapes_of(query.model.outputs),
                              " do not settle which outputs are ",
                              "boxes. Set role=boxes in their sections of the .modelinfo.");
        const bool box_first =
            fields[1].channels == 4 && roles[1] != Role::Scores && roles[2] != Role::Boxes;
        grid.objectness = fields[0];
        grid.box = fields[box_first ? 1 : 2];
        grid.classes = fields[box_first ? 2 : 1];
    }
    return grid.box.channels == 4 ? std::optional(grid) : std::nullopt;
}

} // namespace

bool is_anchor_family(Family family) {
    return family == Family::Yolov2 || family == Family::Yolov3 || family == Family::Yolov4 ||
           family == Family::Yolov5 || family == Family::Yolov7;
}

bool surely_has_anchors(const HeadQuery& query, const Pyramid& pyramid) {
    const auto& maps = pyramid.levels[0].maps;
    const int stock_channels =
        3 * (5 + query.likely_class_count().value_or(80) + pyramid.prototypes.field.channels);
    return query.hints.anchors || maps[0].anchors > 1 ||
           (maps.size() == 1 && maps[0].channels() == stock_channels);
}

bool may_have_anchors(const Pyramid& pyramid) {
    const auto& maps = pyramid.levels[0].maps;
    return pyramid.levels.size() > 1 && maps.size() == 1 && maps[0].channels() % 3 == 0 &&
           maps[0].channels() / 3 > 5 + pyramid.prototypes.field.channels;
}

std::vector<float> anchors_of(const Head& head) {
    std::vector<float> anchors;
    for (const Grid& grid : head.grids) {
        const float unit = head.family == Family::Yolov2 ? grid.stride : 1;
        anchors.insert(anchors.end(), {grid.anchor_width / unit, grid.anchor_height / unit});
    }
    return anchors;
}

Head anchor_head(const HeadQuery& query, const Pyramid& pyramid) {
    const Family family = *query.hints.family;
    const size_t levels = pyramid.levels.size();
    const auto sizes = anchors_for(query, levels);
    if (sizes.size() % (2 * levels) != 0)
        throw UnknownHead(sizes.size() / 2, " anchors cannot be shared among ", levels,
                          " heads. List in anchors those of each head, finest first.");
    const int anchors = sizes.size() / (2 * levels);

    Head head;
    head.family = family;
    head.scores = ScoreKind::Logits;
    head.coding = family == Family::Yolov5 || family == Family::Yolov7 ? BoxCoding::AnchorSquared
                                                                       : BoxCoding::AnchorExp;
    auto size = sizes.begin();
    for (const Level& level : pyramid.levels) {
        // YOLOv2 alone counts its anchors in cells.
        const float unit = family == Family::Yolov2 ? level.stride : 1;
        for (int anchor = 0; anchor < anchors; ++anchor) {
            auto grid = grid_of(query, level, anchor, anchors, pyramid.prototypes.field.channels);
            if (!grid)
                throw UnknownHead(
                    "The outputs ", shapes_of(query.model.outputs), " do not hold ", anchors,
                    " anchors a cell with 5+classes values each. Correct family or ", "anchors.");
            grid->rows = level.rows;
            grid->columns = level.columns;
            grid->stride = level.stride;
            grid->anchor_width = *size++ * unit;
            grid->anchor_height = *size++ * unit;
            grid->centre_scale = centre_scale_of(family, pyramid, level.stride);
            head.grids.push_back(*grid);
        }
    }
    head.class_count = head.grids[0].classes.channels;
    return head;
}

} // namespace npu::yolo
