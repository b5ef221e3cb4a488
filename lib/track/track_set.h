#pragma once

#include "track/motion.h"

namespace npu {

inline constexpr int kDefaultMaxAgeMs = 2000;

struct TrackSettings {
    float high_threshold = 0.5F;
    float start_threshold = 0.25F;
    float iou_threshold = 0.25F;
    int min_hits = 3;
    int max_age_ms = kDefaultMaxAgeMs;
    int trail_ms = 2000;
    bool smooth = true;
};

/// The tracks of one model's objects.
class TrackSet {
public:
    static constexpr size_t kMaxObjects = 2048;

    /// Takes in what the model found in the frame of `time`, best first and with finite boxes.
    /// Returns how many objects were beyond the limit.
    int update(std::vector<Object> found, StreamTime time, const TrackSettings& settings);
    /// Adds the objects that the model last saw, where they are expected now. It must follow
    /// each update().
    void show(const Timeline& timeline, bool is_predicted, const TrackSettings& settings,
              std::vector<Object>& objects);
    void rescale(const Transform& transform);

private:
    struct Footprint {
        Point at;
        StreamTime time;
    };

    struct Track {
        Motion motion;
        Object seen; ///< As of the last measurement.
        std::optional<uint64_t> id{};
        int hits = 1;
        int misses = 0; ///< In a row.
        StreamTime missed_since{};
        std::vector<Footprint> trail{};

        void see(Object object, StreamTime time, const TrackSettings& settings);
        void miss(StreamTime time);
        bool has_ended(StreamTime time, const TrackSettings& settings) const;
        std::vector<Point> walk_to(const Point& foot, StreamTime now, StreamTime length);
    };

    enum class Pass { Strong, Weak };

    void match(Pass pass, const std::vector<Object>& found, StreamTime time,
               const TrackSettings& settings, std::vector<int>& object_of_track) const;
    void forget_ended(StreamTime time, const TrackSettings& settings);
    bool seems_hung(StreamTime now);

    std::vector<Track> tracks_;
    bool has_begun_ = false;
    bool has_news_ = false;
    std::optional<StreamTime> silent_since_; ///< When the last results came, perhaps late.
    StreamTime last_silence_{};              ///< How long those were awaited.
};

} // namespace npu
