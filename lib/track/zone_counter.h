#pragma once

#include <deque>
#include <map>

#include "track/timeline.h"
#include "track/zone_file.h"
#include "track/zone_geometry.h"

namespace npu {

/// Whether the counts of one go on in the other, wherever they lie.
inline bool is_same_zone(const Zone& a, const Zone& b) {
    return a.kind == b.kind && a.name == b.name;
}

/// Counts the tracked objects of one stream in areas and across lines.
class ZoneCounter {
public:
    /// An object that has not been seen for `max_age` leaves the areas that it was in.
    ZoneCounter(ZoneFile file, std::chrono::nanoseconds max_age);

    /// Adds the zones, the events of this frame and each object's stays. Removes the objects in
    /// ignored regions.
    void count(Results& results, const FrameStamp& frame);
    /// Makes every object leave with the next frame, as after a seek. The counts go on.
    void cut() { timeline_.cut(); }

    /// Between frames. Zones that keep their name and kind keep their counts and those inside.
    /// Returns the events of those in areas that are gone. If it throws, nothing has changed.
    std::vector<Event> change_to(ZoneFile file);
    /// A counter with no past, for the same frames. Throws if the zones do not fit those.
    ZoneCounter with(ZoneFile file) const;

    /// Before the first frame.
    void count_on_from(const std::vector<Zone>& earlier);
    Size size() const { return size_; }
    std::vector<Zone> zones() const;
    /// The events that those inside the areas would get if they were never seen again.
    std::vector<Event> leaves_owed() const;

private:
    /// Where an object stands with one zone.
    struct Standing {
        Crossing crossing;
        std::optional<StreamTime> inside_since{};
        bool has_entered = false; ///< It has stayed long enough to count.
        bool has_loitered = false;

        std::optional<StreamTime> counted_since() const {
            return has_entered ? inside_since : std::nullopt;
        }
    };

    struct Visitor {
        Classification kind;
        Box box;
        StreamTime last_seen{};
        std::vector<Standing> standings; ///< One for each zone, once it has been followed.
    };

    /// A zone as it lies on frames of the current size.
    struct Placed {
        Zone zone;
        Box bounds{};
        std::map<std::string, bool> wants_label{};
    };

    void check_stages(const std::vector<StageReport>& stages) const;
    void resize(const Size& size);
    bool wants(size_t zone, const Object& object);
    bool holds(size_t zone, const Box& box) const;
    bool ignores(const Object& object);
    Visitor& visitor_of(uint64_t track);
    void follow(Visitor& visitor, const Object& object, std::vector<Event>& events);
    void follow_in_area(size_t zone, Standing& standing, const Object& object, bool counts,
                        std::vector<Event>& events);
    void note_presence(Visitor& visitor, Object& object) const;
    void dismiss(StreamTime unless_seen_since, std::vector<Event>& events,
                 const std::vector<StageReport>& stages = {});
    void forget_absent(StreamTime unless_seen_since);

    ZoneFile file_;
    std::chrono::nanoseconds max_age_;
    Timeline timeline_;
    Size size_;                       ///< Empty before the first frame.
    std::vector<StageReport> stages_; ///< Of the first frame.
    std::vector<Placed> zones_;
    std::map<uint64_t, Visitor> visitors_; ///< By track.
    /// Those who may come back with their id, on the other side of a line.
    std::map<uint64_t, Visitor> absent_;
    std::deque<std::pair<StreamTime, uint64_t>> absences_; ///< When each was last seen.
};

} // namespace npu
