#pragma once

#include "results/leads.h"
#include "track/detections.h"
#include "track/motion.h"
#include "track/track_settings.h"

namespace npu {

/// The detection that continues a track, and what speaks for it.
struct Match {
    enum class Reason : uint8_t { Overlap, Nearness, Look };

    int detection = -1;
    Reason reason = Reason::Overlap;
    bool is_contested = false; ///< The track or the detection could have had another partner.

    bool is_found() const { return detection >= 0; }
};

/// One object over time.
class Track {
public:
    /// `serial` tells it from the other tracks of its set.
    Track(uint64_t serial, Object object, const Detection& detection, StreamTime time,
          const Point& velocity);

    void see(Object&& object, const Detection& detection, const Match& match, StreamTime time,
             const TrackSettings& settings);
    void miss(const Detections& others, StreamTime time, const TrackSettings& settings);
    /// Adds to the evidence that it is real, which is counted in sure sightings, and gives it its
    /// id once that is enough.
    void prove(float evidence, const TrackSettings& settings);
    void rescale(const Transform& transform);

    bool is_shown() const { return misses_ == 0 || is_hidden_; }
    /// Adds the object, where it is expected now.
    void show(const Timeline& timeline, bool is_predicted, const TrackSettings& settings,
              std::vector<Object>& objects);
    void add_lead(StreamTime now, Leads& leads) const;

    Motion& motion() { return motion_; }
    const Motion& motion() const { return motion_; }
    const Look& look() const { return look_; }
    int class_id() const { return seen_.class_id; }
    float score() const { return seen_.score; }
    bool has_id() const { return seen_.track_id.has_value(); }
    int misses() const { return misses_; }
    /// It was last seen on its way out of the frame.
    bool has_left() const { return has_left_; }
    /// Counted from the first miss, so that no track ends only because the model is slow.
    bool is_missed_for(int milliseconds, StreamTime time) const {
        return misses_ > 0 && time - missed_since_ >= std::chrono::milliseconds(milliseconds);
    }
    bool has_ended(StreamTime time, const TrackSettings& settings) const;

private:
    struct Footprint {
        Point at;
        StreamTime time;
    };

    std::vector<Point> walk_to(const Point& foot, StreamTime now, StreamTime length);

    Motion motion_;
    float usual_score_;
    float evidence_ = 0;
    int misses_ = 0;     ///< In a row.
    int clear_hits_ = 0; ///< In a row, with no rival.
    bool is_hidden_ = false;
    bool has_left_ = false;
    StreamTime missed_since_{};
    uint64_t serial_;
    Box first_box_;
    Look look_;
    std::vector<Footprint> trail_;
    Object seen_; ///< As of the last measurement.
};

} // namespace npu
