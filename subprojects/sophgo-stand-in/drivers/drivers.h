#pragma once

#include <cstdint>
#include <cstring>
#include <string>

// What Sophgo's kernel drivers do for each call, after their open source. Structures come as bytes
// and are read at the offsets of the vendor's headers, so that they check the product's.

namespace stand_in {

using Status = int32_t;

template <typename T>
T get(const void* structure, size_t offset) {
    T value;
    std::memcpy(&value, static_cast<const char*>(structure) + offset, sizeof value);
    return value;
}

template <typename T>
void put(void* structure, size_t offset, T value) {
    std::memcpy(static_cast<char*>(structure) + offset, &value, sizeof value);
}

/// SOPHGO_STAND_IN_ and `name`.
std::string setting(const char* name, const char* otherwise = "");
bool has_fault(const char* name);
/// For what would corrupt a board's memory.
[[noreturn]] void misuse(const char* text);

enum class Device { System, Input, Output };

/// A device is reset when no process has it open.
void open_device(Device device);
void close_device(Device device);

/// A file whose offsets are physical addresses.
int memory_file();
/// Aborts unless all of it is allocated.
uint8_t* memory_at(uint64_t physical, size_t size);

enum class Work { Mapping, Invalidation, Flush };
void count(Work work);

namespace ion {

/// 0 if there is no room.
uint64_t allocate(uint64_t size);
Status free(uint64_t address);

} // namespace ion

namespace pools {

inline constexpr uint32_t kInvalid = 0xffffffff;

struct Block {
    uint64_t address;
    uint32_t pool;
    uint32_t users;
};

Status configure(uint32_t block_size, uint32_t count);
Status join();
Status leave();
uint32_t create(uint32_t block_size, uint32_t count);
Status destroy(uint32_t id);
uint64_t take(uint32_t id, uint32_t size);
Status release(uint64_t handle);
uint64_t handle_at(uint64_t address);
Block describe(uint64_t handle);

} // namespace pools

namespace sys {

/// Returns whether an earlier process has, since the device was last reset.
bool mark_started();
bool is_started();
Status bind(const void* from, const void* to, bool is_on);
/// Whether the ISP feeds the VPSS directly.
bool is_online();
void set_online(bool is_on);

} // namespace sys

namespace vi {

Status set_device(const void* attributes);
Status enable_device();
Status set_receiver();
Status create_pipe(const void* attributes);
void get_pipe(void* attributes);
void destroy_pipe();
Status set_channel(const void* attributes);
Status attach_pool(uint32_t pool);
/// What the library must allocate before it enables the channel.
uint32_t working_memory();
Status enable_channel();
Status disable_channel();

} // namespace vi

namespace vpss {

Status create_group(int number, const void* attributes);
Status get_group(int number, void* attributes);
Status start_group(int number);
Status stop_group(int number);
Status destroy_group(int number);
Status set_channel(int number, int index, const void* attributes);
Status get_channel(int number, int index, void* attributes);
Status set_crop(int number, int index, const void* crop);
Status set_filter(int number, int index, uint32_t filter);
Status attach_pool(int number, int index, uint32_t pool);
Status enable_channel(int number, int index);
Status disable_channel(int number, int index);
Status send_target(int number, int index, const void* frame);
Status send_frame(int number, const void* frame);
Status get_frame(int number, int index, void* frame, int milliseconds);
Status release_frame(const void* frame);

} // namespace vpss

namespace venc {

/// The stock images have this many devices.
inline constexpr int kChannels = 9;

Status create(int number, const void* attributes);
Status describe(int number, void* attributes);
Status start(int number);
Status stop(int number);
Status reset(int number);
Status destroy(int number);
/// Of a VUI, or of a JPEG's parameters.
Status get_details(int number, void* details, size_t size);
Status set_details(int number, const void* details, size_t size);
Status request_key(int number);
Status send(int number, const void* frame);
Status get_status(int number, void* status);
/// Leaves the packs unmapped.
Status get_stream(int number, void* stream);
Status release_stream(int number);

} // namespace venc

namespace vo {

Status get_panel(void* attributes);
Status set_layer(const void* attributes);
Status set_queue_length(uint32_t length);
Status enable_layer(bool is_on);
Status set_window(const void* attributes);
Status enable_window(bool is_on);
Status send(const void* frame);

} // namespace vo

} // namespace stand_in
