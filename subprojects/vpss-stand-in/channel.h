#pragma once

#include <cstdint>
#include <cstring>
#include <string>

// One VPSS channel, number 0 of group 0, with its pool. docs/board-cameras.md lists the settings.

namespace vpss_stand_in {

/// The low byte of a vendor's status.
enum Fault : uint8_t { kNone, kBadGroup, kAbsent = 5, kEmpty = 14, kNotReady = 16 };

/// A vendor's VIDEO_FRAME_INFO_S, as the offsets in its header. Not a structure, so that it checks
/// the product's.
struct RecordLayout {
    size_t size;
    size_t format;
    size_t strides;
    size_t addresses;
    size_t right_margin;
    size_t microseconds;
};

bool has_fault(const std::string& name);

/// Fills in all of the record but its format. The pixels are always NV21.
Fault lend(int group, int channel, int milliseconds, const RecordLayout& layout, void* record);
int32_t take_back(int group, int channel, const RecordLayout& layout, const void* record);

int32_t tell_time(uint64_t* microseconds);
/// The mapping shows stale data until invalidate(), and may only be read.
void* map(uint64_t physical, uint32_t size);
int32_t invalidate(uint64_t physical, void* mapped, uint32_t size);
int32_t unmap(void* mapped, uint32_t size);

template <typename T>
void put(void* record, size_t offset, T value) {
    std::memcpy(static_cast<char*>(record) + offset, &value, sizeof value);
}

} // namespace vpss_stand_in

/// For tests: the frames now on loan, and whether one is mapped at an address.
extern "C" int vpss_stand_in_loans();
extern "C" bool vpss_stand_in_has_mapped(const void* address);
