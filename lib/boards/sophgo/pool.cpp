#include "boards/sophgo/pool.h"

#include "boards/sophgo/frames.h"
#include "boards/sophgo/leftovers.h"

namespace npu::board::sophgo {

namespace {

constexpr int kWitnessBlocks = 2;

/// Its facts are those of Possession::Kind::Pool.
std::array<uint64_t, 4> create_pool(uint32_t block_size, int count, const char* use) {
    abi::PoolConfig config;
    config.block_size = block_size;
    config.block_count = count;
    const abi::PoolId id = media().create_pool(&config);
    // Some releases return a status in place of a number.
    if (static_cast<int32_t>(id) < 0)
        throw Error(Error::Kind::Runtime, "The board has no room for ", count, " blocks of ",
                    (block_size + 1023) / 1024, " KiB for ", use, ". ", kMemoryAdvice);
    const abi::BlockHandle first = media().get_block(id, block_size);
    const uint64_t address = media().address_of(first);
    media().release_block(first);
    return {id, address, block_size, static_cast<uint64_t>(count)};
}

// The library lets a process leave only if it has joined, and only once. Children count instead,
// which also lets us leave in a dead process's name.

bool count_up() {
    return in_child_process([] {
        // The first user gets the common pools that were last configured, and we need none.
        abi::CommonPools least;
        least.count = 1;
        least.pools[0].block_size = 4096;
        least.pools[0].block_count = 1;
        return media().configure_pools(&least) == 0 && media().join_pools() == 0;
    });
}

void count_down() {
    in_child_process([] {
        const auto leave = [] { return media().leave_pools() == 0; };
        return media().join_pools() == 0 && in_child_process(leave) && leave();
    });
}

class PoolFrames : public FramePool {
public:
    PoolFrames(Board& board, const VideoMode& mode, int count)
        : mode_(mode), pool_(std::make_shared<Pool>(block_size_of(mode), count, "copied frames")),
          mappings_(std::make_shared<Mappings>(board)) {}

    std::shared_ptr<Frame> take() override {
        const abi::BlockHandle block = media().get_block(pool_->id(), block_size_of(mode_));
        if (static_cast<uint32_t>(block) == abi::kInvalid)
            throw Error(Error::Kind::Runtime, "All blocks for copied frames are in use.");
        return std::make_shared<Frame>(layout_at(media().address_of(block), mode_), mappings_,
                                       [pool = pool_, block] { media().release_block(block); });
    }

private:
    VideoMode mode_;
    std::shared_ptr<Pool> pool_;
    std::shared_ptr<Mappings> mappings_;
};

} // namespace

/// Its small pool, whose blocks have a size of their own, lasts exactly as long as the driver's
/// memory has not been reset.
class Membership {
public:
    Membership() {
        if (!count_up())
            throw Error(Error::Kind::NotFound, "Cannot set up the board's memory pools. Load the ",
                        "SDK's kernel modules, and run as root. ", kMemoryAdvice);
        try {
            witness_ =
                create_pool(abi::kAlignment * (1 + own_number() % 31), kWitnessBlocks, "pools");
        } catch (const Error&) {
            count_down();
            throw;
        }
        note_ = Note({Possession::Kind::Membership, witness_});
    }

    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;

    ~Membership() {
        note_.strike();
        media().destroy_pool(witness_[0]);
        count_down();
    }

private:
    std::array<uint64_t, 4> witness_{};
    Note note_;
};

std::shared_ptr<Membership> join_pools() {
    static auto& current = *new std::weak_ptr<Membership>;
    const LedgerLock lock;
    auto membership = current.lock();
    if (!membership) {
        clear_leftovers(lock);
        current = membership = std::make_shared<Membership>();
    }
    return membership;
}

Pool::Pool(uint32_t block_size, int count, const char* use) {
    const auto facts = create_pool(block_size, count, use);
    id_ = facts[0];
    note_ = Note({Possession::Kind::Pool, facts});
}

Pool::~Pool() {
    note_.strike();
    media().destroy_pool(id_);
}

std::unique_ptr<FramePool> make_frame_pool(Board& board, const VideoMode& mode, int count) {
    return std::make_unique<PoolFrames>(board, mode, count);
}

bool witness_stands(const Possession& membership) {
    const auto [id, address, block_size, count] = membership.facts;
    const abi::BlockHandle second = media().block_at(address + block_size);
    return static_cast<uint32_t>(second) != abi::kInvalid && media().pool_of(second) == id;
}

void end_left_membership(const Possession& membership) {
    destroy_left_pool(membership);
    count_down();
}

void destroy_left_pool(const Possession& pool) {
    const auto [id, address, block_size, count] = pool.facts;
    for (uint64_t index = 0; index < count; ++index) {
        const abi::BlockHandle block = media().block_at(address + index * block_size);
        uint32_t users = 0;
        if (static_cast<uint32_t>(block) != abi::kInvalid)
            media().count_users(block, &users);
        for (; users > 0; --users)
            media().release_block(block);
    }
    in_child_process([id = id] { return media().destroy_pool(id) == 0; });
}

} // namespace npu::board::sophgo
