#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

// The vendors' drivers keep all that a process has taken when it is killed. So each process notes
// it in a file in shared memory, from which the next one learns what to give back.

namespace npu::board {

struct Possession {
    enum class Kind : uint32_t {
        None,
        Sensor,
        Layer,      ///< Of the display.
        Panel,      ///< Whether HDMI was started too.
        Depth,      ///< The group and channel whose depth was raised.
        Encoder,    ///< The channel, and its buffer's size.
        Group,      ///< Its number.
        Loan,       ///< The address of another program's block.
        Pool,       ///< Its number, first address, block size and block count.
        IonBlock,   ///< Its address.
        Membership, ///< Of the pools' users: the number, address and block size of a witness pool.
    };

    Kind kind = Kind::None;
    std::array<uint64_t, 4> facts{};
};

struct Ledger;
struct LedgerLine;

/// A line in the ledger, until it is struck or this object ends.
class Note {
public:
    Note() = default;
    explicit Note(const Possession& possession);
    Note(Note&& other) noexcept;
    Note& operator=(Note&& other) noexcept;
    ~Note() { strike(); }

    void strike();

private:
    LedgerLine* line_ = nullptr;
};

/// Keeps other threads and processes of ours from claiming or clearing anything. It may be nested.
class LedgerLock {
public:
    LedgerLock();
    LedgerLock(const LedgerLock&) = delete;
    LedgerLock& operator=(const LedgerLock&) = delete;
    ~LedgerLock();

private:
    Ledger& ledger_;
    std::unique_lock<std::recursive_mutex> threads_;
};

/// No other process has had this number since the board started.
uint32_t own_number();

/// What a dead process had, in the order of the kinds.
struct Estate {
    uint32_t owner;
    std::vector<Possession> possessions;
    /// Strikes the note of one.
    std::function<void(size_t index)> strike;
};

std::vector<Estate> estates(const LedgerLock& lock);

} // namespace npu::board
