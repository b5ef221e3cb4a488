#pragma once

#include "boards/board.h"
#include "boards/hisilicon/abi.h"
#include "boards/ledger.h"

namespace npu::board::hisilicon {

/// Blocks of our own, for frames of one mode. The encoders and the display take no other memory.
class Pool {
public:
    /// `use` is what errors call it.
    Pool(const VideoMode& mode, int count, const char* use);

    struct Block {
        FrameLayout layout;
        std::shared_ptr<void> owner; ///< Of the block, and in part of the pool.
    };

    const VideoMode& mode() const { return mode_; }
    /// Nothing if we or the drivers hold them all.
    std::optional<Block> take() const;

private:
    class Memory;

    VideoMode mode_;
    std::shared_ptr<Memory> memory_;
};

std::unique_ptr<FramePool> make_frame_pool(Board& board, const VideoMode& mode, int count);

void destroy_left_pool(const Possession& pool);

} // namespace npu::board::hisilicon
