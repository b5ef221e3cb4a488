#pragma once

namespace npu {

inline constexpr int kDefaultMaxAgeMs = 2000;

/// The properties of nputrack describe them.
struct TrackSettings {
    float high_threshold = 0.5F;
    float start_threshold = 0.25F;
    float iou_threshold = 0.25F;
    int min_hits = 2;
    int max_age_ms = kDefaultMaxAgeMs;
    int appearance_age_ms = 8000;
    int hold_ms = 500;
    int trail_ms = 2000;
    bool smooth = true;
    bool spends_ids = true; ///< If not, its ids are for nobody to see, and may equal others.
};

} // namespace npu
