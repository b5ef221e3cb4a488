#include "drivers/picture.h"

#include "drivers/state.h"

namespace stand_in {

namespace {

/// Calls `visit` with each member and its offset in the record.
template <typename Self, typename Visit>
void for_each_member(Self& picture, Visit visit) {
    visit(picture.width, 0);
    visit(picture.height, 4);
    visit(picture.field, 8);
    visit(picture.format, 12);
    visit(picture.compression, 20);
    visit(picture.gamut, 28);
    visit(picture.strides, 44);
    visit(picture.header, 72);
    visit(picture.addresses, 120);
    visit(picture.right_margin, 222);
    visit(picture.number, 232);
    visit(picture.microseconds, 240);
    visit(picture.pool, kFrameSize - 8);
}

} // namespace

Picture Picture::of(const void* record) {
    Picture picture{};
    for_each_member(picture, [&](auto& member, size_t offset) {
        member = get<std::decay_t<decltype(member)>>(record, offset);
    });
    return picture;
}

void Picture::describe(void* record) const {
    std::memset(record, 0, kFrameSize);
    for_each_member(*this, [&](const auto& member, size_t offset) { put(record, offset, member); });
}

uint8_t* Picture::plane(int index) const {
    return sys::device_view(addresses[index], uint64_t{strides[index]} * (rows(index) - 1) + width);
}

std::string Picture::fault(uint32_t alignment, bool needs_pool) const {
    const Call call;
    if (width < 4 || height < 4 || width % 2 != 0 || height % 2 != 0)
        return "a frame's size is tiny or odd";
    if (field < 1 || field > 4 || (format != kNv21 && format != kNv12 && format != kNv61))
        return "a frame's field or format is illegal";
    if (compression != 0 && header == 0)
        return "a compressed frame has no header";
    for (int index = 0; index < 2; ++index) {
        if (strides[index] % 16 != 0 || addresses[index] % alignment != 0)
            return "a frame's address or stride is not aligned";
        if (strides[index] < static_cast<uint32_t>(width) || !plane(index))
            return "a frame does not lie in media memory";
    }
    const Pool::Block* block = find_block(addresses[0]);
    if (!block)
        return needs_pool ? "a frame is in no pool" : "";
    if (vb::pool_of(vb::block_at(addresses[0])) != pool || block->programs + block->drivers == 0)
        return "a frame names the wrong pool, or its block is free";
    return "";
}

} // namespace stand_in
