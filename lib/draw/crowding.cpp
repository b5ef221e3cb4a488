#include "draw/crowding.h"

#include <algorithm>
#include <utility>

namespace npu::draw {

namespace {

/// Of the box's area. A tab dwarfs it from the first, and does so until it is below the second.
constexpr float kDwarfingShare = 0.55F;
constexpr float kFittingShare = 0.35F;
constexpr int kLeastCrowd = 3;

float area_of(Size size) {
    return static_cast<float>(size.width) * size.height;
}

} // namespace

bool Crowding::note(std::optional<uint64_t> track, Size box, Size whole_tab) {
    const bool was_dwarfed =
        track && std::binary_search(dwarfed_before_.begin(), dwarfed_before_.end(), *track);
    if (area_of(whole_tab) <= area_of(box) * (was_dwarfed ? kFittingShare : kDwarfingShare))
        return false;
    ++count_;
    if (track)
        dwarfed_.push_back(*track);
    return true;
}

bool Crowding::end_frame() {
    is_crowd_ = std::exchange(count_, 0) >= (is_crowd_ ? kLeastCrowd - 1 : kLeastCrowd);
    std::sort(dwarfed_.begin(), dwarfed_.end());
    dwarfed_before_.swap(dwarfed_);
    dwarfed_.clear();
    return is_crowd_;
}

} // namespace npu::draw
