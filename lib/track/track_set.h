#pragma once

#include "track/track.h"

namespace npu {

/// The tracks of one model's objects.
class TrackSet {
public:
    static constexpr size_t kMaxObjects = 2048;

    /// Takes in what the model found in the frame of `time`, best first and with finite boxes.
    /// Returns how many objects were beyond the limit.
    int update(std::vector<Object> found, const Size& frame, StreamTime time,
               const TrackSettings& settings);
    /// Adds the objects that the model last saw, where they are expected now and best first. It
    /// must follow each update().
    void show(const Timeline& timeline, bool is_predicted, const TrackSettings& settings,
              std::vector<Object>& objects);
    void add_leads(StreamTime now, Leads& leads) const;
    void rescale(const Transform& transform);

private:
    void compare_strangers(const Detections& detections, const std::vector<Match>& matches);
    void start_tracks(std::vector<Object>& found, const Detections& detections, StreamTime time,
                      const TrackSettings& settings, std::vector<Match>& matches);
    void prove_newcomers(const Detections& detections, const std::vector<Match>& matches,
                         size_t first_new, float seconds, const TrackSettings& settings);
    void forget_ended(StreamTime time, const TrackSettings& settings);
    bool seems_hung(StreamTime now);

    std::vector<Track> tracks_;
    uint64_t serial_ = 0;
    LookJudge judge_;
    std::optional<StreamTime> updated_at_;
    bool has_news_ = false;
    std::optional<StreamTime> silent_since_; ///< When the last results came, perhaps late.
    StreamTime last_silence_{};              ///< How long those were awaited.
};

} // namespace npu
