#pragma once

#include "boards/ledger.h"
#include "boards/sophgo/sdk.h"

namespace npu::board::sophgo {

/// Counts this process among the users of the driver's pools, which all end with their last user.
/// So a block stays valid while its membership lasts, whatever the program does that lent it.
class Membership;
std::shared_ptr<Membership> join_pools();

/// Blocks of our own.
class Pool {
public:
    /// `use` is what errors call it.
    Pool(uint32_t block_size, int count, const char* use);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    abi::PoolId id() const { return id_; }

private:
    std::shared_ptr<Membership> membership_ = join_pools();
    abi::PoolId id_;
    Note note_;
};

std::unique_ptr<FramePool> make_frame_pool(Board& board, const VideoMode& mode, int count);

/// Whether the driver's memory is still as a dead process's membership knew it.
bool witness_stands(const Possession& membership);
void end_left_membership(const Possession& membership);
void destroy_left_pool(const Possession& pool);

} // namespace npu::board::sophgo
