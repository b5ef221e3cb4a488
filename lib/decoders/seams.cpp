#include "decoders/seams.h"

#include <algorithm>

namespace npu {

namespace {

/// Two sightings are of one object if they overlap this much where both tiles can see.
constexpr float kSameObject = 0.5F;
/// A box that ends this near a seam, as a share of the tile's size, was probably cut by it.
constexpr float kSeamWidth = 0.01F;

struct Sighting {
    size_t tile;
    Object* object;
    Box box;
    bool is_cut;
    size_t merged = 0; ///< The index of the object that it became part of.
};

/// Which of the left, top, right and bottom sides end on a seam, as bits.
unsigned cut_sides(const Box& box, const Rect& tile, const Size& picture) {
    const float near_x = tile.width * kSeamWidth;
    const float near_y = tile.height * kSeamWidth;
    const int right = tile.x + tile.width;
    const int bottom = tile.y + tile.height;
    return (tile.x > 0 && box.x1 < tile.x + near_x ? 1 : 0) |
           (tile.y > 0 && box.y1 < tile.y + near_y ? 2 : 0) |
           (right < picture.width && box.x2 > right - near_x ? 4 : 0) |
           (bottom < picture.height && box.y2 > bottom - near_y ? 8 : 0);
}

bool contains(const Rect& area, const Box& box) {
    return box.x1 >= area.x && box.y1 >= area.y && box.x2 <= area.x + area.width &&
           box.y2 <= area.y + area.height;
}

/// Slivers are often taken for something else, and are not needed where a neighbour shows all
/// that the sliver does, and more. The whole picture is no such neighbour: it shows less detail.
bool is_seen_better(const Box& box, unsigned sides, const std::vector<TileObjects>& tiles,
                    const Size& picture) {
    return std::any_of(tiles.begin(), tiles.end(), [&](const TileObjects& other) {
        return !(other.area.size() == picture) && contains(other.area, box) &&
               (cut_sides(box, other.area, picture) | sides) == sides &&
               cut_sides(box, other.area, picture) != sides;
    });
}

std::vector<Sighting> sightings_in(std::vector<TileObjects>& tiles, const Size& picture) {
    std::vector<Sighting> sightings;
    for (size_t tile = 0; tile < tiles.size(); ++tile) {
        for (Object& object : tiles[tile].objects) {
            const unsigned sides = cut_sides(object.box, tiles[tile].area, picture);
            if (sides == 0 || !is_seen_better(object.box, sides, tiles, picture))
                sightings.push_back({tile, &object, object.box, sides != 0});
        }
    }
    std::stable_sort(sightings.begin(), sightings.end(), [](const auto& a, const auto& b) {
        return a.is_cut != b.is_cut ? b.is_cut : a.object->score > b.object->score;
    });
    return sightings;
}

/// Of the sightings taken so far, which are listed by tile.
const Sighting* find_same(const Sighting& sighting, const std::vector<TileObjects>& tiles,
                          const std::vector<std::vector<const Sighting*>>& taken) {
    const Sighting* same = nullptr;
    float best = kSameObject;
    for (size_t tile = 0; tile < tiles.size(); ++tile) {
        const Rect common = intersect(tiles[tile].area, tiles[sighting.tile].area);
        if (tile == sighting.tile || common.empty())
            continue;
        const Box seen = clip(sighting.box, common);
        if (seen.empty())
            continue;
        for (const Sighting* other : taken[tile]) {
            if (other->object->class_id != sighting.object->class_id)
                continue;
            // Two whole objects that merely reach into the common part are not one.
            const float overlap = sighting.is_cut ? iou(seen, clip(other->box, common))
                                                  : iou(sighting.box, other->box);
            if (overlap > best) {
                best = overlap;
                same = other;
            }
        }
    }
    return same;
}

} // namespace

std::vector<Object> merge_across_seams(std::vector<TileObjects> tiles, const Size& picture) {
    std::vector<Sighting> sightings = sightings_in(tiles, picture);
    std::vector<std::vector<const Sighting*>> taken(tiles.size());
    std::vector<Object> objects;
    std::vector<bool> is_whole;
    for (Sighting& sighting : sightings) {
        const Sighting* same = find_same(sighting, tiles, taken);
        sighting.merged = same ? same->merged : objects.size();
        taken[sighting.tile].push_back(&sighting);
        if (!same) {
            objects.push_back(*sighting.object);
            is_whole.push_back(!sighting.is_cut);
            continue;
        }
        Object& object = objects[same->merged];
        object.score = std::max(object.score, sighting.object->score);
        if (const Box& more = sighting.box; !is_whole[same->merged])
            object.box = {std::min(object.box.x1, more.x1), std::min(object.box.y1, more.y1),
                          std::max(object.box.x2, more.x2), std::max(object.box.y2, more.y2)};
    }
    std::stable_sort(objects.begin(), objects.end(),
                     [](const Object& a, const Object& b) { return a.score > b.score; });
    return objects;
}

} // namespace npu
