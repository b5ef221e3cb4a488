#pragma once

#include <cstdint>
#include <optional>

#include "core/results.h"

namespace npu {

struct FrameRecord {
    uint64_t frame = 0;
    std::optional<uint64_t> pts_ns;
    Size size;
    const Results* results = nullptr; ///< Null for a frame that was not inferred.
    bool with_masks = false;          ///< Whether class maps are written out, as run lengths.
};

/// One JSON object without a line end. docs/elements.md describes its keys.
std::string to_json(const FrameRecord& record);

} // namespace npu
