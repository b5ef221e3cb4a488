#pragma once

#include <optional>

#include "base/pointer_query.h"
#include "track/track_settings.h"

// How a second stage finds the nputrack that its embeddings go to.

namespace npu::gst {

inline constexpr const char* kTrackerQuery = "npu-tracker";

/// Nothing if there is none downstream of `pad`, or an element before it uses every embedding.
inline std::optional<TrackSettings> query_tracker(GstPad* pad) {
    TrackSettings settings;
    return ask_peer(pad, kTrackerQuery, &settings) ? std::optional(settings) : std::nullopt;
}

/// For Filter::answer() of an element that uses every embedding.
inline std::optional<bool> refuse_tracker_query(GstQuery* query) {
    return is_query_named(query, kTrackerQuery) ? std::optional(false) : std::nullopt;
}

} // namespace npu::gst
