#pragma once

#include <array>
#include <mutex>

#include "drivers/drivers.h"

namespace stand_in {

enum Module : uint32_t { kVb = 1, kSys, kVpss = 7, kVenc, kVo = 15, kIve = 29, kVgs = 45 };

/// The low byte of a status.
enum Fault : uint32_t {
    kBadDevice = 1,
    kBadChannel,
    kBadParameter,
    kExistsAlready,
    kIsAbsent,
    kNotSupported = 8,
    kNotPermitted,
    kNoMemory = 12,
    kEmpty = 14,
    kIsNotReady = 16,
    kBusy = 18,
};

constexpr Status status_of(Module module, uint32_t fault) {
    return static_cast<Status>(0xa0008000 | module << 16 | fault);
}

/// Counts a call that the driver rejects, and says why.
Status refuse(Module module, uint32_t fault, const std::string& why);

struct Allocation {
    uint64_t address;
    uint64_t size;
    int process; ///< 0 if it belongs to the kernel.
    int users;
    bool is_streamers;
};

struct Pool {
    struct Block {
        int16_t programs;
        int16_t drivers;
    };

    uint64_t address;
    uint64_t block_size;
    uint32_t count;
    std::array<Block, 32> blocks;
};

struct Streamer {
    bool has_changed_depth;
    uint32_t depth;
    uint64_t next_us;
    uint64_t frames;
};

struct EncoderChannel {
    std::array<char, 116> attributes;
    std::array<char, 200> details;
    uint64_t memory; ///< 0 if the channel does not exist.
    bool is_started;
    bool wants_key;
    bool is_lent;
    uint32_t last_number;
    int frames_since_key;
    uint32_t header_size;
    uint32_t body_size;
};

struct Output {
    std::array<char, 60> device;
    std::array<char, 44> layer;
    std::array<char, 24> window;
    bool is_device_on;
    bool is_layer_on;
    bool is_window_on;
    uint32_t own_buffers;
    uint32_t matrix;
    uint32_t hdmi_timing;
    std::array<uint64_t, 2> shown;
};

struct Figure {
    char name[24];
    int64_t value;
};

/// As in the kernel, nothing here ends with a process but its plain allocations.
struct State {
    uint32_t most_pools;
    bool has_pools;
    bool has_system;
    uint64_t next_offset;
    std::array<Allocation, 96> allocations;
    std::array<Pool, 24> pools; ///< The streamer's comes first.
    Streamer streamer;
    std::array<EncoderChannel, 16> encoders;
    Output output;
    std::array<Figure, 24> figures;
};

/// Locks the state. A process that is killed meanwhile changes nothing, as a system call is never
/// cut in half. Calls may nest.
class Call {
public:
    Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    State* operator->() const;

private:
    std::unique_lock<std::recursive_mutex> threads_;
};

/// A file of the board's, which has no name unless STATE is set.
void* map_file(const char* name, size_t size);

/// 0 if there is no room.
uint64_t allocate_for(int process, uint64_t size, bool is_streamers = false);
void free_allocation(uint64_t address);
void free_the_dead();
const Allocation* allocation_at(uint64_t physical, uint64_t size);

/// Null if the address is in no pool.
Pool::Block* find_block(uint64_t physical);

} // namespace stand_in
