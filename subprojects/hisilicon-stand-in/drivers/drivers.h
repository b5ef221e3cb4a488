#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/nnie_types.h"

// What the kernel's drivers do, for our libraries and for the mocked devices alike. The vendor's
// structures are read by their offsets, so that this checks the product's declarations.

namespace stand_in {

inline constexpr uint32_t kInvalid = UINT32_MAX;
inline constexpr bool kIs64Bits = sizeof(void*) == 8;
inline constexpr size_t kFrameSize = kIs64Bits ? 352 : 336;

/// HISILICON_STAND_IN_<name>. README.md lists them.
std::string setting(const char* name, const char* otherwise = "");
bool is_hi3559a();
bool is_hi3519a();
/// Whether the injected fault is `name`, and is meant for every occasion or for this one.
bool has_fault(std::string_view name, int64_t occasion = 0);

/// Changes a figure of the report, and returns its new value.
int64_t count(const std::string& name, int64_t change = 1);
/// A line for each figure, and for each kind of thing that is held.
std::string report();

void note(const std::string& text);
/// For what would corrupt or stop a board without any error code.
[[noreturn]] void misuse(const std::string& text);

template <typename T>
T get(const void* record, size_t offset) {
    T value;
    std::memcpy(&value, static_cast<const char*>(record) + offset, sizeof value);
    return value;
}

template <typename T>
void put(void* record, size_t offset, const T& value) {
    std::memcpy(static_cast<char*>(record) + offset, &value, sizeof value);
}

namespace sys {
Status start();
bool is_started();
uint64_t now();

/// 0 if there is no room. The block ends with its process.
uint64_t allocate(uint32_t size);
void free(uint64_t physical);
/// Media memory as the hardware sees it. Null unless one allocation holds the range.
uint8_t* device_view(uint64_t physical, uint64_t size);
bool is_device_view(const void* pointer);
/// An allocation may not be freed while its count of users is above zero.
void add_users(uint64_t physical, int change);

/// Through the cache. It shows stale bytes until it is flushed.
void* map(uint64_t physical, uint64_t size);
/// False if nothing of ours is mapped there.
bool unmap(void* mapped);
void flush(uint64_t physical, void* mapped, uint64_t size);
/// 0 if nothing of ours is mapped there.
uint64_t physical_of(const void* mapped);
/// Null if it is not mapped.
void* mapping_of(uint64_t physical);
} // namespace sys

namespace vb {
Status configure(const void* config, size_t size);
Status start();
uint32_t create_pool(uint64_t block_size, uint32_t count);
Status destroy_pool(uint32_t id);
uint32_t get_block(uint32_t id, uint64_t size);
Status release_block(uint32_t handle);
uint32_t block_at(uint64_t physical);
uint64_t address_of(uint32_t handle);
uint32_t pool_of(uint32_t handle);
} // namespace vb

namespace vpss {
Status get_frame(int group, int channel, void* frame, int milliseconds);
Status release_frame(const void* frame);
Status get_channel(int group, int channel, bool is_extended, void* attributes);
Status set_channel(int group, int channel, bool is_extended, const void* attributes);
} // namespace vpss

namespace vgs {
Status begin(int32_t* job);
Status add_scaling(int32_t job, const void* task);
Status end(int32_t job);
Status cancel(int32_t job);
} // namespace vgs

namespace ive {
Status convert(int32_t* task, const void* from, const void* to, uint32_t mode);
Status query(int32_t task, uint32_t* is_done);
} // namespace ive

namespace venc {
/// Each pack starts with so many bytes of the driver's own.
inline constexpr uint32_t kPackHeader = 64;

struct Buffer {
    uint64_t address;
    uint32_t size;
    uint32_t payload;
};

Status create(int number, const void* attributes);
Status describe(int number, void* attributes);
Status destroy(int number);
Status set_started(int number, bool is_started);
/// The VUI, or the JPEG settings.
Status get_details(int number, void* details, size_t size);
Status set_details(int number, const void* details, size_t size);
Status request_key(int number);
Status send(int number, const void* frame);
Status get_buffer(int number, Buffer& buffer);
/// The packs have addresses but no pointers, and include their headers.
Status get_stream(int number, void* stream);
Status release_stream(int number);
} // namespace venc

namespace vo {
Status get_device(void* attributes);
Status set_device(const void* attributes);
Status set_device_on(bool is_on);
Status set_own_buffers(uint32_t count);
Status set_layer(const void* attributes);
Status set_layer_on(bool is_on);
Status get_colors(void* colors);
Status set_colors(const void* colors);
Status set_window(const void* attributes);
Status set_window_on(bool is_on);
Status send(const void* frame);
/// `timing` is a CEA-861 code, or 0 to stop.
Status set_hdmi(uint32_t timing);
} // namespace vo

namespace nnie {
/// The elements of each output in row-major order, or nothing for zeros.
using Values = std::vector<std::vector<float>>;

uint32_t core_count();
uint32_t task_buffer_size(const Segment& segment, uint32_t batch);
/// What the driver would hold against a buffer, or nothing.
std::string fault_in(const Memory& buffer, uint64_t least_size, const std::string& name);
/// What it would hold against a call of Forward, or nothing.
std::string fault_in(const Blob* inputs, const Model& model, const Blob* outputs,
                     const Control& control);

Status add_task_buffer(const Memory& buffer);
Status remove_task_buffer(const Memory& buffer);
Status forward(int32_t* handle, const Blob* inputs, const Model& model, const Blob* outputs,
               const Control& control, const std::function<Values()>& compute);
Status query(uint32_t core, int32_t handle, uint32_t* finished, bool block);
} // namespace nnie

} // namespace stand_in
