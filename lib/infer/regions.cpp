#include "infer/regions.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "media/box_math.h"
#include "results/stages.h"

namespace npu {

namespace {

constexpr float kMaxCoordinate = 1 << 20;
constexpr std::chrono::milliseconds kUntimedFramePeriod{33};

int count_tiles(int length, int tile, float overlap) {
    const float step = std::max(1.0F, tile * (1 - overlap));
    return 1 + static_cast<int>(std::ceil((length - tile) / step));
}

int tile_start(int index, int count, int slack) {
    return count == 1 ? 0 : slack * index / (count - 1);
}

std::vector<Region> fit_rectangles(std::vector<Region> regions, const Size& picture) {
    for (Region& region : regions) {
        const Rect inside = intersect(region.area, whole(picture));
        if (inside.empty())
            throw Error(Error::Kind::Settings, "The rectangle \"", region.name, "\", ", region.area,
                        ", lies outside the ", picture, " frame. Correct rectangles.");
        region.area = inside;
    }
    return regions;
}

bool is_named(const Object& object, const std::vector<std::string>& classes, bool is_inner) {
    // Each model numbers its classes anew, so a number means the outermost model's.
    return std::any_of(classes.begin(), classes.end(), [&](const std::string& name) {
        return same_name(name, object.label) || (!is_inner && to_int(name) == object.class_id);
    });
}

void collect(const std::vector<Object>& objects, const RegionSettings& settings, bool is_inner,
             std::vector<const Object*>& chosen) {
    for (const Object& object : objects) {
        const bool is_wanted =
            settings.classes.empty() ? !is_inner : is_named(object, settings.classes, is_inner);
        if (is_wanted && !object.hidden &&
            std::min(object.box.width(), object.box.height()) >= settings.min_size)
            chosen.push_back(&object);
        collect(object.objects, settings, true, chosen);
    }
}

/// Null for an inner object, which is not tracked.
const Lead* lead_of(const Object& object, const Leads& leads) {
    const auto found = leads.find(object.id);
    return found == leads.end() ? nullptr : &found->second;
}

Object moved(Object object, const Transform& transform) {
    object.move(transform);
    return object;
}

/// Empty for a box that is outside the picture, or not a number.
Rect pixels_around(const Box& box, float margin, const Size& picture) {
    const float more_x = box.width() * margin;
    const float more_y = box.height() * margin;
    const Box wide{box.x1 - more_x, box.y1 - more_y, box.x2 + more_x, box.y2 + more_y};
    const Box inside = clip(wide, whole(picture));
    if (wide.empty() || inside.empty())
        return {};
    const int left = std::floor(inside.x1);
    const int top = std::floor(inside.y1);
    return {left, top, static_cast<int>(std::ceil(inside.x2)) - left,
            static_cast<int>(std::ceil(inside.y2)) - top};
}

} // namespace

std::vector<Region> parse_rectangles(std::string_view text) {
    std::vector<Region> regions;
    for (const std::string_view entry : words(text, ";\n")) {
        const size_t sign = entry.rfind('=');
        const bool has_name = sign != std::string_view::npos;
        const auto numbers = parse_numbers(has_name ? entry.substr(sign + 1) : entry, "rectangles");
        const auto is_pixels = [](float value) {
            return value >= 0 && value <= kMaxCoordinate && value == std::floor(value);
        };
        if (numbers.size() != 4 || !std::all_of(numbers.begin(), numbers.end(), is_pixels) ||
            numbers[2] == 0 || numbers[3] == 0)
            throw Error(Error::Kind::Settings, "rectangles has \"", entry,
                        "\". Write each as x,y,width,height or name=x,y,width,height, in whole ",
                        "pixels, with semicolons between them.");
        if (regions.size() == kMaxRegions)
            throw Error(Error::Kind::Settings, "rectangles has more than ", kMaxRegions, ".");

        const std::string_view name = has_name ? unquote(trim(entry.substr(0, sign))) : "";
        const auto at = [&](int index) { return static_cast<int>(numbers[index]); };
        regions.push_back({Region::Kind::Fixed,
                           {at(0), at(1), at(2), at(3)},
                           name.empty() ? concat("region ", regions.size()) : std::string(name)});
    }
    return regions;
}

std::vector<Region> cut_into_tiles(const Size& picture, const Size& tile, float overlap) {
    const Size size = intersect(whole(picture), whole(tile)).size();
    const int columns = count_tiles(picture.width, size.width, overlap);
    const int rows = count_tiles(picture.height, size.height, overlap);
    if (columns * rows >= kMaxRegions)
        throw Error(Error::Kind::Settings, "A ", picture, " frame makes ", columns * rows,
                    " tiles of ", size, ", and the limit is ", kMaxRegions - 1,
                    ". Raise tile-size, or lower tile-overlap.");

    std::vector<Region> regions;
    for (int index = 0; index < columns * rows && !(size == picture); ++index) {
        const Rect area{tile_start(index % columns, columns, picture.width - size.width),
                        tile_start(index / columns, rows, picture.height - size.height), size.width,
                        size.height};
        regions.push_back({Region::Kind::Fixed, area, concat("tile ", index)});
    }
    // Only this one shows all of an object that is larger than a tile.
    regions.push_back({Region::Kind::Frame, whole(picture)});
    return regions;
}

Region region_around(const Object& object, float margin, const Size& picture) {
    Region region{Region::Kind::Object,
                  pixels_around(object.box, margin, picture),
                  {},
                  object.id,
                  object.track_id,
                  object.box};
    for (const Keypoint& point : object.keypoints)
        region.parent_points.push_back(point.at);
    if (object.keypoints.empty() && object.corners)
        region.parent_points.assign(object.corners->begin(), object.corners->end());
    return region;
}

RegionFinder::Found RegionFinder::find(const RegionSettings& settings, const SourceFrame& frame,
                                       const Model& model, const Results* earlier) {
    switch (settings.source) {
    case RegionSource::Objects:
        return earlier ? around_objects(settings, frame, *earlier, model) : Found{};
    case RegionSource::Tiles:
        return {cut_into_tiles(frame.size, settings.tile_size.value_or(model.input),
                               settings.tile_overlap)};
    case RegionSource::Rectangles:
        return {fit_rectangles(settings.rectangles, frame.size)};
    case RegionSource::Frame:
        break;
    }
    return {{{Region::Kind::Frame, whole(frame.size)}}};
}

/// Nothing if the objects have their tracks already, or will get none.
std::optional<Leads> RegionFinder::scout(const RegionSettings& settings, const SourceFrame& frame,
                                         const Results& earlier) {
    const auto is_tracked = [](const StageReport& stage) { return stage.tracked; };
    if (!settings.new_scout ||
        std::any_of(earlier.stages.begin(), earlier.stages.end(), is_tracked))
        return std::nullopt;
    if (!find_leads_)
        find_leads_ = settings.new_scout();
    course_inferred_at_.begin_frame(frame.number);
    return find_leads_(earlier, frame);
}

RegionFinder::Found RegionFinder::around_objects(const RegionSettings& settings,
                                                 const SourceFrame& frame, const Results& earlier,
                                                 const Model& model) {
    const std::chrono::nanoseconds now =
        frame.pts_ns ? std::chrono::nanoseconds(*frame.pts_ns)
                     : kUntimedFramePeriod * static_cast<int64_t>(frame.number);
    inferred_at_.begin_frame(frame.number);
    // Only once, so that a change of an earlier model does not stop the stream.
    if (!std::exchange(has_checked_classes_, true))
        expect_classes(settings.classes, earlier.stages, "region-classes");

    std::vector<const Object*> objects;
    collect(earlier.objects, settings, false, objects);
    std::stable_sort(objects.begin(), objects.end(),
                     [](const Object* a, const Object* b) { return a->score > b->score; });

    const auto leads = model.gives_embeddings ? scout(settings, frame, earlier) : std::nullopt;

    Found found;
    for (const Object* object : objects) {
        const Lead* lead = leads ? lead_of(*object, *leads) : nullptr;
        auto& memory = lead ? course_inferred_at_ : inferred_at_;
        const auto track = lead ? lead->course : object->track_id;
        const auto* last = memory.find(object->id, track);
        const bool is_fresh = last && std::chrono::abs(now - *last) < settings.refresh;
        if (lead ? !lead->is_kept || (is_fresh && !lead->is_in_doubt) : is_fresh)
            continue;
        const float margin = settings.margin + model.context;
        Region region = lead ? region_around(moved(*object, lead->since), margin, frame.size)
                             : region_around(*object, margin, frame.size);
        if (region.area.empty())
            continue;
        if (static_cast<int>(found.regions.size()) == settings.max_objects) {
            ++found.dropped;
            continue;
        }
        memory.put(object->id, track, now);
        found.regions.push_back(std::move(region));
    }
    return found;
}

} // namespace npu
