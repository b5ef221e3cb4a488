#include "track/zone_counter.h"

#include <algorithm>
#include <cmath>

#include "base/parse.h"
#include "results/stages.h"

namespace npu {

namespace {

/// Of a box's size. An object must get this far beyond a border, so one that stands on it and
/// trembles gives no events.
constexpr float kMargin = 0.1F;

Rect whole(const Size& size) {
    return {0, 0, size.width, size.height};
}

Point anchor_of(const Box& box, ZoneRule::Anchor anchor, const FrameStamp& frame) {
    if (anchor != ZoneRule::Anchor::Bottom)
        return {(box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2};
    // A box that the frame cuts off still stands in an area that ends on the last row.
    return frame.foot_of(box, frame.upright.of(frame.size).height - 1.5F);
}

Event event_of(Event::Kind kind, const Zone& zone, uint64_t track, const Classification& object) {
    return {kind, zone.name, track, object.class_id, object.label};
}

Event enter(Zone& area, uint64_t track, const Classification& object) {
    ++area.inside;
    ++area.in;
    return event_of(Event::Kind::Enter, area, track, object);
}

Event leaving(const Zone& area, uint64_t track, const Classification& object, StreamTime dwell) {
    Event event = event_of(Event::Kind::Leave, area, track, object);
    event.dwell = dwell;
    return event;
}

Event leave(Zone& area, uint64_t track, const Classification& object, StreamTime dwell) {
    --area.inside;
    ++area.out;
    return leaving(area, track, object, dwell);
}

Event cross(Zone& line, uint64_t track, const Classification& object, bool inwards) {
    ++(inwards ? line.in : line.out);
    Event event = event_of(Event::Kind::Cross, line, track, object);
    event.inwards = inwards;
    return event;
}

/// Whether the tracker has moved it on with no new results. It may have stopped or turned since.
bool is_coasting(const Object& object, const std::vector<StageReport>& stages) {
    return object.predicted &&
           std::none_of(stages.begin(), stages.end(), [&](const StageReport& stage) {
               return stage.inferred && stage.name == object.stage;
           });
}

/// Whether its model has no results with this frame, and so cannot have missed it.
bool is_awaited(const Classification& object, const std::vector<StageReport>& stages) {
    return std::any_of(stages.begin(), stages.end(), [&](const StageReport& stage) {
        return !stage.inferred && stage.name == object.stage;
    });
}

} // namespace

ZoneCounter::ZoneCounter(ZoneFile file, std::chrono::nanoseconds max_age)
    : file_(std::move(file)), max_age_(max_age) {
    for (const ZoneRule& rule : file_.rules)
        zones_.push_back({rule.zone});
}

void ZoneCounter::count_on_from(const std::vector<Zone>& earlier) {
    for (Placed& placed : zones_) {
        for (const Zone& zone : earlier) {
            if (!is_same_zone(zone, placed.zone))
                continue;
            placed.zone.in = zone.in;
            placed.zone.out = zone.out;
        }
    }
}

std::vector<Zone> ZoneCounter::zones() const {
    std::vector<Zone> all;
    all.reserve(zones_.size());
    for (const Placed& placed : zones_)
        all.push_back(placed.zone);
    return all;
}

std::vector<Event> ZoneCounter::leaves_owed() const {
    std::vector<Event> events;
    for (const auto& [track, visitor] : visitors_) {
        for (size_t index = 0; index < visitor.standings.size(); ++index) {
            if (const auto since = visitor.standings[index].inside_since)
                events.push_back(
                    leaving(zones_[index].zone, track, visitor.kind, visitor.last_seen - *since));
        }
    }
    return events;
}

void ZoneCounter::check_stages(const std::vector<StageReport>& stages) const {
    if (std::none_of(stages.begin(), stages.end(), [](const auto& stage) { return stage.tracked; }))
        throw Error(Error::Kind::Settings,
                    "The objects have no tracks to count. Put nputrack before npuzones.");
    std::vector<StageReport> outermost;
    std::copy_if(stages.begin(), stages.end(), std::back_inserter(outermost),
                 [](const StageReport& stage) { return !stage.refines; });
    for (const ZoneRule& rule : file_.rules)
        expect_classes(rule.classes, outermost,
                       concat("classes in [", rule.zone.name, "] of ", file_.path));
}

void ZoneCounter::resize(const Size& size) {
    const Transform place = Transform::between(whole(file_.size.value_or(size)), whole(size));
    for (size_t index = 0; index < zones_.size(); ++index) {
        std::vector<Point>& points = zones_[index].zone.points = file_.rules[index].zone.points;
        for (Point& point : points)
            point = place.of(point);
        const Box& bounds = zones_[index].bounds = bounds_of(points);
        if (bounds.x1 > size.width || bounds.y1 > size.height || bounds.x2 < 0 || bounds.y2 < 0)
            throw Error(Error::Kind::Settings, "[", zones_[index].zone.name, "] of ", file_.path,
                        " lies outside the ", file_.size.value_or(size),
                        " frame. Correct its points, or give the size ",
                        "of the picture that they are on as size=WIDTHxHEIGHT under [npuzones].");
    }
    for (auto& [track, visitor] : visitors_)
        visitor.box = Transform::between(whole(size_), whole(size))(visitor.box);
    size_ = size;
}

bool ZoneCounter::wants(size_t zone, const Object& object) {
    const std::vector<std::string>& classes = file_.rules[zone].classes;
    if (classes.empty())
        return true;
    const auto any_class = [&](auto test) {
        return std::any_of(classes.begin(), classes.end(), test);
    };
    // Comparing names loosely is too slow to do for each object.
    const auto [known, is_new] = zones_[zone].wants_label.try_emplace(object.label);
    if (is_new)
        known->second = any_class([&](const auto& name) { return same_name(name, object.label); });
    return known->second ||
           any_class([&](const auto& name) { return to_int(name) == object.class_id; });
}

void ZoneCounter::follow(uint64_t track, const Object& object, std::vector<Event>& events) {
    const StreamTime now = timeline_.now();
    const float margin = kMargin * std::sqrt(object.box.width() * object.box.height());
    Visitor& visitor = visitors_[track];
    visitor.standings.resize(zones_.size());

    for (size_t index = 0; index < zones_.size(); ++index) {
        Zone& zone = zones_[index].zone;
        auto& [inside_since, crossing] = visitor.standings[index];
        const ZoneRule::Anchor anchor = file_.rules[index].anchor;
        const Point at = anchor_of(object.box, anchor, timeline_.frame());

        if (zone.kind == Zone::Kind::Line) {
            const Point before = anchor_of(visitor.box, anchor, timeline_.frame());
            if (crossing.step(zone.points[0], zone.points[1], before, at, margin) &&
                wants(index, object))
                events.push_back(cross(zone, track, object, crossing.is_on_the_right()));
            continue;
        }

        const bool is_inside = contains(zones_[index].bounds, at) && contains(zone.points, at);
        if (!inside_since && is_inside && wants(index, object)) {
            inside_since = now;
            events.push_back(enter(zone, track, object));
        } else if (inside_since && !is_inside && distance_to_edge(zone.points, at) > margin) {
            events.push_back(leave(zone, track, object, now - *inside_since));
            inside_since.reset();
        }
    }
    visitor.kind = {object.class_id, object.label, object.score, object.stage};
    visitor.box = object.box;
}

void ZoneCounter::note_presence(Visitor& visitor, Object& object) const {
    visitor.last_seen = timeline_.now();
    for (size_t index = 0; index < visitor.standings.size(); ++index) {
        if (const auto since = visitor.standings[index].inside_since)
            object.stays.push_back({zones_[index].zone.name, visitor.last_seen - *since});
    }
}

void ZoneCounter::dismiss(StreamTime unless_seen_since, std::vector<Event>& events,
                          const std::vector<StageReport>& stages) {
    for (auto entry = visitors_.begin(); entry != visitors_.end();) {
        const auto& [track, visitor] = *entry;
        if (visitor.last_seen >= unless_seen_since || is_awaited(visitor.kind, stages)) {
            ++entry;
            continue;
        }
        for (size_t index = 0; index < visitor.standings.size(); ++index) {
            if (const auto since = visitor.standings[index].inside_since)
                events.push_back(
                    leave(zones_[index].zone, track, visitor.kind, visitor.last_seen - *since));
        }
        entry = visitors_.erase(entry);
    }
}

void ZoneCounter::count(Results& results, const FrameStamp& frame) {
    if (size_.width == 0 && !results.stages.empty())
        check_stages(results.stages);
    // First, for it may throw, and nothing must be counted without its event.
    if (!(frame.size == size_))
        resize(frame.size);
    if (!timeline_.advance(frame))
        dismiss(timeline_.now(), results.events);

    for (Object& object : results.objects) {
        if (!object.track_id || object.box.empty())
            continue;
        if (!is_coasting(object, results.stages))
            follow(*object.track_id, object, results.events);
        note_presence(visitors_[*object.track_id], object);
    }
    dismiss(timeline_.now() - max_age_, results.events, results.stages);
    for (const Placed& placed : zones_)
        results.zones.push_back(placed.zone);
}

} // namespace npu
