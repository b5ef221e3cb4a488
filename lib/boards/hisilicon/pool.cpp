#include "boards/hisilicon/pool.h"

#include <thread>

#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/leftovers.h"
#include "boards/hisilicon/sdk.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

using namespace std::chrono_literals;

/// A driver lets go of a block a moment after it has finished with it.
template <typename Attempt>
bool succeeds_soon(Attempt attempt) {
    for (int tries = 0; tries < 100; ++tries) {
        if (attempt())
            return true;
        std::this_thread::sleep_for(2ms);
    }
    return false;
}

/// A streamer that starts ends all pools, and another one may then have the number.
bool still_stands(const Possession& pool) {
    const auto [id, address, block_size, count] = pool.facts;
    const abi::BlockHandle second = media().block_at(address + block_size);
    return second != abi::kInvalid && media().pool_of(second) == id &&
           media().address_of(second) == address + block_size;
}

void destroy(const Possession& pool) {
    if (still_stands(pool))
        succeeds_soon([&] { return media().destroy_pool(pool.facts[0]) == 0; });
}

class PoolFrames : public FramePool {
public:
    PoolFrames(Board& board, const VideoMode& mode, int count)
        : pool_(mode, count, "copied frames"), mappings_(std::make_shared<Mappings>(board)) {}

    std::shared_ptr<Frame> take() override {
        std::optional<Pool::Block> block;
        succeeds_soon([&] { return (block = pool_.take()).has_value(); });
        if (!block)
            throw Error(Error::Kind::Runtime, "All blocks for copied frames are in use.");
        return std::make_shared<Frame>(block->layout, mappings_, [owner = block->owner] {});
    }

private:
    Pool pool_;
    std::shared_ptr<Mappings> mappings_;
};

} // namespace

class Pool::Memory {
public:
    Memory(uint32_t least_size, int count, const char* use) {
        clear_leftovers();
        // Where the second block starts tells our pool from a later one.
        constexpr uint32_t kPage = 4096;
        abi::PoolConfig config;
        config.block_size = round_up(least_size, kPage) + kPage * (1 + own_number() % 7);
        config.block_count = std::max(count, 2);
        const abi::PoolId id = media().create_pool(&config);
        // The library returns a status in place of a number if the device does not open.
        if (static_cast<int32_t>(id) < 0)
            throw Error(Error::Kind::Runtime, "The board has no room for ", config.block_count,
                        " blocks of ", config.block_size / 1024, " KiB for ", use, ". ",
                        kMemoryAdvice);
        const abi::BlockHandle first = media().get_block(id, config.block_size, nullptr);
        pool_ = {Possession::Kind::Pool,
                 {id, media().address_of(first), config.block_size, config.block_count}};
        note_ = Note(pool_);
        media().release_block(first);
    }

    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory() { destroy(pool_); }

    abi::BlockHandle get() const {
        return media().get_block(pool_.facts[0], pool_.facts[2], nullptr);
    }

private:
    Possession pool_;
    Note note_;
};

Pool::Pool(const VideoMode& mode, int count, const char* use)
    : mode_(mode), memory_(std::make_shared<Memory>(block_size_of(mode), count, use)) {}

std::optional<Pool::Block> Pool::take() const {
    const abi::BlockHandle block = memory_->get();
    if (block == abi::kInvalid)
        return std::nullopt;
    return Block{layout_at(media().address_of(block), mode_),
                 {nullptr, [memory = memory_, block](void*) { media().release_block(block); }}};
}

std::unique_ptr<FramePool> make_frame_pool(Board& board, const VideoMode& mode, int count) {
    join_media_system();
    return std::make_unique<PoolFrames>(board, mode, count);
}

void destroy_left_pool(const Possession& pool) {
    if (!still_stands(pool))
        return;
    // The driver refuses those that the process did not hold.
    const auto [id, address, block_size, count] = pool.facts;
    for (uint64_t index = 0; index < count; ++index)
        media().release_block(media().block_at(address + index * block_size));
    destroy(pool);
}

} // namespace npu::board::hisilicon
