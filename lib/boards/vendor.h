#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// What every vendor's folder needs to call its libraries.

namespace npu::board {

using Status = int32_t;

/// A vendor's structure, with room for a later SDK to add to it.
struct alignas(8) Record {
    std::byte bytes[512]{};

    template <typename Structure>
    Structure as(size_t offset = 0) const {
        Structure structure;
        std::memcpy(static_cast<void*>(&structure), bytes + offset, sizeof structure);
        return structure;
    }

    template <typename Structure>
    void put(size_t offset, const Structure& structure) {
        std::memcpy(bytes + offset, &structure, sizeof structure);
    }
};

/// Throws unless `status` is 0. `action` follows "cannot".
void check(Status status, const char* action, const char* advice = "See the system's log.");

/// A set of the vendor's functions, which opens on first use and throws if it is missing.
template <typename Part>
const Part& opened() {
    // Never destroyed: a frame may outlive main().
    static const Part& part = *new Part;
    return part;
}

} // namespace npu::board
