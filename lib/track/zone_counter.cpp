#include "track/zone_counter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parse.h"
#include "media/box_math.h"
#include "results/stages.h"

namespace npu {

namespace {

/// The longest that a tracker can keep an id for an object that it does not see.
constexpr std::chrono::seconds kLongestAbsence{60};
constexpr size_t kMaxAbsent = 4096;

/// An object must get this far beyond a border, so one that stands on it and trembles gives no
/// events.
float margin_of(const Box& box) {
    return 0.1F * std::sqrt(box.width() * box.height());
}

Point anchor_of(const Box& box, ZoneRule::Anchor anchor, const FrameStamp& frame) {
    if (anchor != ZoneRule::Anchor::Bottom)
        return centre_of(box);
    // A box that the frame cuts off still stands in an area that ends on the last row.
    return frame.foot_of(box, frame.upright.of(frame.size).height - 1.5F);
}

Event event_of(Event::Kind kind, const Zone& zone, uint64_t track, const Classification& object,
               StreamTime dwell = {}) {
    return {kind, zone.name, track, object.class_id, object.label, false, dwell};
}

Event enter(Zone& area, uint64_t track, const Classification& object) {
    ++area.inside;
    ++area.in;
    return event_of(Event::Kind::Enter, area, track, object);
}

Event leave(Zone& area, uint64_t track, const Classification& object, StreamTime dwell) {
    --area.inside;
    ++area.out;
    return event_of(Event::Kind::Leave, area, track, object, dwell);
}

Event cross(Zone& line, uint64_t track, const Classification& object, bool inwards) {
    ++(inwards ? line.in : line.out);
    Event event = event_of(Event::Kind::Cross, line, track, object);
    event.inwards = inwards;
    return event;
}

/// Whether the tracker has moved it on with no new results. It may have stopped or turned since.
bool is_coasting(const Object& object, const std::vector<StageReport>& stages) {
    if (object.hidden)
        return true;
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

ZoneCounter ZoneCounter::with(ZoneFile file) const {
    ZoneCounter other(std::move(file), max_age_);
    if (!stages_.empty())
        other.check_stages(stages_);
    if (size_.width > 0)
        other.resize(size_);
    return other;
}

std::vector<Event> ZoneCounter::change_to(ZoneFile file) {
    ZoneCounter next = with(std::move(file));
    next.count_on_from(zones());
    std::vector<Event> events;
    const auto carry_over = [&](uint64_t track, Visitor& visitor) {
        const auto earlier = std::exchange(visitor.standings, {});
        visitor.standings.resize(earlier.empty() ? 0 : next.zones_.size());
        for (size_t index = 0; index < earlier.size(); ++index) {
            Zone& zone = zones_[index].zone;
            const auto since = earlier[index].counted_since();
            const auto heir =
                std::find_if(next.zones_.begin(), next.zones_.end(),
                             [&](const Placed& other) { return is_same_zone(other.zone, zone); });
            if (heir == next.zones_.end()) {
                if (since)
                    events.push_back(leave(zone, track, visitor.kind, visitor.last_seen - *since));
                continue;
            }
            Standing& standing = visitor.standings[heir - next.zones_.begin()] = earlier[index];
            heir->zone.inside += since.has_value();
            // A line that is moved over an object has not been crossed.
            if (!std::equal(zone.points.begin(), zone.points.end(), heir->zone.points.begin(),
                            heir->zone.points.end(),
                            [](Point a, Point b) { return a.x == b.x && a.y == b.y; }))
                standing.crossing = {};
        }
    };
    for (auto* visitors : {&visitors_, &absent_}) {
        for (auto& [track, visitor] : *visitors)
            carry_over(track, visitor);
    }
    file_ = std::move(next.file_);
    zones_ = std::move(next.zones_);
    return events;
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
            if (const auto since = visitor.standings[index].counted_since())
                events.push_back(event_of(Event::Kind::Leave, zones_[index].zone, track,
                                          visitor.kind, visitor.last_seen - *since));
        }
    }
    return events;
}

void ZoneCounter::check_stages(const std::vector<StageReport>& stages) const {
    const auto counts = [](const ZoneRule& rule) { return rule.zone.kind != Zone::Kind::Ignored; };
    if (std::any_of(file_.rules.begin(), file_.rules.end(), counts) &&
        std::none_of(stages.begin(), stages.end(), [](const auto& stage) { return stage.tracked; }))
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
    for (auto* visitors : {&visitors_, &absent_}) {
        for (auto& [track, visitor] : *visitors)
            visitor.box = Transform::between(whole(size_), whole(size))(visitor.box);
    }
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

bool ZoneCounter::holds(size_t zone, const Box& box) const {
    const Point at = anchor_of(box, file_.rules[zone].anchor, timeline_.frame());
    return contains(zones_[zone].bounds, at) && contains(zones_[zone].zone.points, at);
}

bool ZoneCounter::ignores(const Object& object) {
    for (size_t index = 0; index < zones_.size(); ++index) {
        if (zones_[index].zone.kind == Zone::Kind::Ignored && holds(index, object.box) &&
            wants(index, object))
            return true;
    }
    return false;
}

ZoneCounter::Visitor& ZoneCounter::visitor_of(uint64_t track) {
    if (const auto present = visitors_.find(track); present != visitors_.end())
        return present->second;
    visitors_.insert(absent_.extract(track));
    return visitors_[track];
}

void ZoneCounter::follow_in_area(size_t zone, Standing& standing, const Object& object, bool counts,
                                 std::vector<Event>& events) {
    const ZoneRule& rule = file_.rules[zone];
    Zone& area = zones_[zone].zone;
    const uint64_t track = object.track_id.value_or(0);
    const bool is_inside = holds(zone, object.box);
    if (!standing.inside_since && is_inside && counts && wants(zone, object))
        standing.inside_since = timeline_.now();
    if (!standing.inside_since)
        return;

    const StreamTime dwell = timeline_.now() - *standing.inside_since;
    if (!is_inside &&
        distance_to_edge(area.points, anchor_of(object.box, rule.anchor, timeline_.frame())) >
            margin_of(object.box)) {
        if (standing.has_entered)
            events.push_back(leave(area, track, object, dwell));
        standing = {};
        return;
    }
    if (counts && dwell >= rule.min_stay && !std::exchange(standing.has_entered, true))
        events.push_back(enter(area, track, object));
    if (counts && rule.loiter && dwell >= *rule.loiter &&
        !std::exchange(standing.has_loitered, true))
        events.push_back(event_of(Event::Kind::Loiter, area, track, object, dwell));
}

void ZoneCounter::follow(Visitor& visitor, const Object& object, std::vector<Event>& events) {
    const bool counts = !ignores(object);
    const bool is_new = visitor.standings.empty();
    visitor.standings.resize(zones_.size());
    // It may have crossed a line while it waited for its id, or taken the id over from another.
    if (is_new || object.came_from) {
        visitor.box = object.came_from.value_or(object.box);
        for (Standing& standing : visitor.standings)
            standing.crossing = {};
    }

    for (size_t index = 0; index < zones_.size(); ++index) {
        Zone& zone = zones_[index].zone;
        Standing& standing = visitor.standings[index];
        if (zone.kind == Zone::Kind::Area)
            follow_in_area(index, standing, object, counts, events);
        if (zone.kind != Zone::Kind::Line)
            continue;

        const ZoneRule::Anchor anchor = file_.rules[index].anchor;
        const Point before = anchor_of(visitor.box, anchor, timeline_.frame());
        const Point at = anchor_of(object.box, anchor, timeline_.frame());
        Crossing& crossing = standing.crossing;
        if (crossing.step(zone.points[0], zone.points[1], before, at, margin_of(object.box)) &&
            counts && wants(index, object))
            events.push_back(
                cross(zone, object.track_id.value_or(0), object, crossing.is_on_the_right()));
    }
    visitor.kind = {object.class_id, object.label, object.score, object.stage};
    visitor.box = object.box;
}

void ZoneCounter::note_presence(Visitor& visitor, Object& object) const {
    visitor.last_seen = timeline_.now();
    for (size_t index = 0; index < visitor.standings.size(); ++index) {
        if (const auto since = visitor.standings[index].counted_since())
            object.stays.push_back({zones_[index].zone.name, visitor.last_seen - *since});
    }
}

void ZoneCounter::dismiss(StreamTime unless_seen_since, std::vector<Event>& events,
                          const std::vector<StageReport>& stages) {
    for (auto entry = visitors_.begin(); entry != visitors_.end();) {
        auto& [track, visitor] = *entry;
        if (visitor.last_seen >= unless_seen_since || is_awaited(visitor.kind, stages)) {
            ++entry;
            continue;
        }
        for (size_t index = 0; index < visitor.standings.size(); ++index) {
            Standing& standing = visitor.standings[index];
            if (const auto since = standing.counted_since())
                events.push_back(
                    leave(zones_[index].zone, track, visitor.kind, visitor.last_seen - *since));
            standing = {standing.crossing};
        }
        absences_.emplace_back(visitor.last_seen, track);
        absent_.insert(visitors_.extract(entry++));
    }
}

void ZoneCounter::forget_absent(StreamTime unless_seen_since) {
    for (; !absences_.empty(); absences_.pop_front()) {
        const auto& [last_seen, track] = absences_.front();
        if (last_seen >= unless_seen_since && absences_.size() <= kMaxAbsent)
            return;
        if (const auto entry = absent_.find(track);
            entry != absent_.end() && entry->second.last_seen == last_seen)
            absent_.erase(entry);
    }
}

void ZoneCounter::count(Results& results, const FrameStamp& frame) {
    if (size_.width == 0 && !results.stages.empty())
        check_stages(stages_ = results.stages);
    // First, for it may throw, and nothing must be counted without its event.
    if (!(frame.size == size_))
        resize(frame.size);
    if (!timeline_.advance(frame)) {
        dismiss(timeline_.now(), results.events);
        forget_absent(timeline_.now());
    }

    std::vector<Object>& objects = results.objects;
    for (Object& object : objects) {
        if (!object.track_id || object.box.empty())
            continue;
        Visitor& visitor = visitor_of(*object.track_id);
        if (!is_coasting(object, results.stages))
            follow(visitor, object, results.events);
        note_presence(visitor, object);
    }
    const auto is_ignored = [&](const Object& object) { return ignores(object); };
    objects.erase(std::remove_if(objects.begin(), objects.end(), is_ignored), objects.end());
    dismiss(timeline_.now() - max_age_, results.events, results.stages);
    forget_absent(timeline_.now() - kLongestAbsence);
    for (const Placed& placed : zones_)
        results.zones.push_back(placed.zone);
}

} // namespace npu
