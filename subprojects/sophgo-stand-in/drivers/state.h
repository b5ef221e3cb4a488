#pragma once

#include <array>
#include <mutex>

#include "drivers/drivers.h"
#include "drivers/picture.h"

namespace stand_in {

struct Allocation {
    uint64_t address;
    uint64_t size;
    int descriptor; ///< In the process that made it.
};

struct Pool {
    uint64_t address;
    uint32_t block_size;
    uint32_t count;
    bool is_common;
    std::array<int16_t, 40> users;
};

/// What the driver makes of an address outside its pools.
struct ForeignBlock {
    uint64_t address;
    int users;
};

struct VpssChannel {
    std::array<char, 92> attributes;
    Area crop;
    uint32_t pool;
    bool is_enabled;
    Picture target; ///< Queued by the caller.
    Picture done;
    uint64_t next_us;
};

struct VpssGroup {
    bool exists;
    bool is_started;
    bool is_bound;
    std::array<char, 24> attributes;
    std::array<VpssChannel, 4> channels;
};

struct Input {
    int width;
    int height;
    int rate;
    bool is_enabled;
    bool has_receiver;
    bool has_pipe;
    bool has_channel;
    uint32_t pool;
    std::array<uint64_t, 2> queued; ///< Blocks, while it captures.
};

struct EncoderChannel {
    bool exists;
    bool is_started;
    bool wants_key;
    std::array<char, 112> attributes;
    std::array<char, 200> details;
    uint64_t memory;
    uint32_t format;
    int frames;
    int frames_since_key;
    uint32_t header_size;
    uint32_t stream_size; ///< Of the frame that waits or is lent.
};

struct Output {
    bool has_layer;
    bool has_window;
    int width;
    int height;
    uint32_t format;
    uint64_t shown;
};

struct Counts {
    std::array<uint64_t, 3> work;
    uint64_t scaled;
    uint64_t encoded;
    uint64_t shown;
    uint64_t refused;
};

/// All of it belongs to no process, as in the kernel.
struct State {
    uint64_t salt; ///< In handles, which are kernel pointers.
    bool has_program;
    bool system_is_started;
    bool is_online;
    int members;
    std::array<uint32_t, 2> common_pool;
    std::array<Allocation, 48> allocations;
    std::array<Pool, 24> pools;
    std::array<ForeignBlock, 16> foreign_blocks;
    std::array<VpssGroup, 16> groups;
    Input input;
    std::array<EncoderChannel, venc::kChannels> encoders;
    Output output;
    Counts counts;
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

    /// Counts a call that the driver rejects, and says why.
    Status refuse(uint32_t status, const char* why) const;

private:
    std::unique_lock<std::recursive_mutex> threads_;
};

uint64_t now_us();

/// One more user of a block.
void hold(uint64_t address);
void let_go(uint64_t address);

void stop_capture();
void stop_output();
/// Sets up what a camera program would, on the group in the setting PROGRAM.
void run_camera_program();

} // namespace stand_in
