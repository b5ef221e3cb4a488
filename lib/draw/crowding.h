#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "npu/geometry.h"

namespace npu::draw {

/// Decides which objects of a stream get brief tabs: those that a whole tab would dwarf, where
/// there are several. It is slow to change its mind, so that tabs do not flicker.
class Crowding {
public:
    /// For each object of a frame in turn. Returns whether its whole tab would dwarf it.
    bool note(std::optional<uint64_t> track, Size box, Size whole_tab);
    /// Returns whether those objects are a crowd.
    bool end_frame();

private:
    std::vector<uint64_t> dwarfed_before_; ///< Their tracks, sorted.
    std::vector<uint64_t> dwarfed_;
    int count_ = 0;
    bool is_crowd_ = false;
};

} // namespace npu::draw
