#include "boards/frame.h"

#include <algorithm>

#include "boards/board.h"
#include "npu/error.h"

namespace npu::board {

namespace {

constexpr uint64_t kMaxFrameBytes = 1 << 30;
/// More than a pool has. Beyond it, the channel has changed its size or its pool.
constexpr size_t kMaxMappings = 32;

} // namespace

Rect FrameLayout::picture() const {
    return {margins.left, margins.top, stored.width - margins.left - margins.right,
            stored.height - margins.top - margins.bottom};
}

uint32_t FrameLayout::span() const {
    const Rect shown = picture();
    bool sound = !shown.empty() && intersect(shown, {0, 0, stored.width, stored.height}) == shown;
    uint64_t span = 0;
    for (const Component& component : info_of(format).components) {
        const uint64_t offset = addresses[component.plane] - addresses[0];
        const uint64_t stride = strides[component.plane];
        const uint64_t last_column = (stored.width - 1) >> component.shift_x;
        const uint64_t last_row = (stored.height - 1) >> component.shift_y;
        sound &=
            offset < kMaxFrameBytes && component.offset + last_column * component.step < stride;
        span = std::max(span, offset + (last_row + 1) * stride);
    }
    if (!sound || span > kMaxFrameBytes)
        throw Error(Error::Kind::Runtime, "A VPSS frame of ", stored, " with a stride of ",
                    strides[0], " makes no sense. The board's SDK is probably not one of ",
                    "those that npuvpsssrc fits.");
    return span;
}

size_t FrameLayout::offset_of(int plane) const {
    const auto& components = info_of(format).components;
    const Component& first = *std::find_if(components.begin(), components.end(),
                                           [&](const auto& each) { return each.plane == plane; });
    return addresses[plane] - addresses[0] + (margins.top >> first.shift_y) * strides[plane] +
           (margins.left >> first.shift_x) * first.step;
}

std::shared_ptr<uint8_t> Mappings::refresh(uint64_t physical, uint32_t size) {
    const std::lock_guard lock(mutex_);
    if (const auto known = blocks_.find({physical, size}); known != blocks_.end()) {
        // The cache may still hold the last frame that had this block.
        board_.invalidate(physical, known->second.get(), size);
        return known->second;
    }
    if (blocks_.size() >= kMaxMappings)
        blocks_.clear();
    uint8_t* bytes = board_.map(physical, size);
    if (!bytes)
        return nullptr;
    const auto unmap = [&board = board_, size](uint8_t* mapped) { board.unmap(mapped, size); };
    return blocks_[{physical, size}] = std::shared_ptr<uint8_t>(bytes, unmap);
}

Frame::Frame(const FrameLayout& layout, std::shared_ptr<Mappings> mappings,
             std::function<void()> release)
    : layout_(layout), mappings_(std::move(mappings)), release_(std::move(release)) {}

Frame::~Frame() {
    // The release may end the pool, whose blocks must not stay mapped.
    bytes_.reset();
    mappings_.reset();
    release_();
}

uint8_t* Frame::bytes() const {
    const std::lock_guard lock(mutex_);
    if (!bytes_)
        bytes_ = mappings_->refresh(layout_.addresses[0], layout_.span());
    if (!bytes_)
        throw Error(Error::Kind::NotFound, "Cannot map a VPSS frame. The vendor's library needs ",
                    "access to physical memory, so run as root.");
    return bytes_.get();
}

Image Frame::image() const {
    Image image{layout_.format, layout_.picture().size(), {}, layout_.colorimetry};
    for (int plane = 0; plane < info_of(image.format).plane_count; ++plane)
        image.planes[plane] = {bytes() + layout_.offset_of(plane),
                               static_cast<ptrdiff_t>(layout_.strides[plane])};
    return image;
}

void Frame::flush() const {
    board().flush(layout_.addresses[0], bytes(), layout_.span());
}

} // namespace npu::board
