#pragma once

#include <cstdint>

// The SDK's types, declared apart from the backend's so that a slip in either one shows.

namespace stand_in {

using Status = int32_t;

constexpr Status nnie_error(uint32_t code) {
    return static_cast<Status>(0xa0338000 | code);
}

inline constexpr Status kIllegalParameter = nnie_error(0x03);
inline constexpr Status kExists = nnie_error(0x04);
inline constexpr Status kAbsent = nnie_error(0x05);
inline constexpr Status kNullPointer = nnie_error(0x06);
inline constexpr Status kFull = nnie_error(0x0f);
inline constexpr Status kNotReady = nnie_error(0x10);
inline constexpr Status kCoreTimeout = nnie_error(0x40);
inline constexpr Status kQueryTimeout = nnie_error(0x41);
inline constexpr Status kBadInstructions = nnie_error(0x42);

enum Type : uint32_t { kS32, kU8, kYvu420, kYvu422, kVector, kSequence };

struct Memory {
    uint64_t physical, mapped;
    uint32_t size;
};

struct Blob {
    Type type;
    uint32_t stride;
    uint64_t mapped, physical;
    uint32_t count, padding, width, height, channels;
};

struct Node {
    Type type;
    uint32_t width, height, channels, id;
    char name[32];
};

struct Segment {
    uint32_t net_type;
    uint16_t input_count, output_count, roi_count, max_steps;
    uint32_t instructions_offset, instructions_size;
    Node inputs[16], outputs[16];
    uint32_t roi_indices[2];
};

struct Model {
    uint32_t run_mode, temp_size, segment_count;
    Segment segments[8];
    uint32_t roi_layers[4][26];
    Memory parameters;
};

struct Control {
    uint32_t input_count, output_count, segment, core;
    Memory temp, task;
};

static_assert(sizeof(Memory) == 24 && sizeof(Blob) == 48 && sizeof(Model) == 13992 &&
              sizeof(Control) == 64);

inline uint32_t element_size(Type type) {
    return type == kU8 || type == kYvu420 || type == kYvu422 ? 1 : 4;
}

/// The rows of one batch item.
inline uint64_t row_count(const Blob& blob) {
    if (blob.type == kYvu420)
        return blob.height * 3 / 2;
    return uint64_t{blob.height} * (blob.type == kYvu422 ? 2 : blob.channels);
}

inline uint64_t byte_size(const Blob& blob) {
    return blob.count * row_count(blob) * blob.stride;
}

} // namespace stand_in
