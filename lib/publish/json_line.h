#pragma once

#include <cstdint>
#include <optional>

#include "npu/results.h"

namespace npu {

struct FrameRecord {
    uint64_t frame = 0;
    std::optional<uint64_t> pts_ns;
    Size size;
    const Results* results = nullptr; ///< Null for a frame that was not inferred.
    bool with_masks = false;          ///< Whether masks and class maps are written, as run lengths.
    bool events_only = false;         ///< Whether to leave out all results but zones and events.
    std::optional<int64_t> unix_ms{};
    std::string_view pipeline{};
};

/// One JSON object without a line end. docs/publishing.md describes its keys.
std::string to_json(const FrameRecord& record);

/// By its `type` there. `origin` begins the error.
Event::Kind parse_event_type(std::string_view type, std::string_view origin);

/// Whether `lines` from to_json() have the event of that id.
bool has_event(std::string_view lines, uint64_t id);

/// The message of TOPIC/status. The camera is left out where there is no `pipeline`.
std::string status_json(bool is_online, std::optional<uint64_t> dropped, std::string_view pipeline,
                        bool is_camera_online);

/// Whether `text` is the beginning of what to_json() gives, and not all of it.
bool is_cut_off_record(std::string_view text);

} // namespace npu
