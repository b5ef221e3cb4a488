#include "boards/sophgo/leftovers.h"

#include <algorithm>
#include <cerrno>

#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "boards/sophgo/encoder.h"
#include "boards/sophgo/group.h"
#include "boards/sophgo/pool.h"
#include "boards/sophgo/sensor.h"

namespace npu::board::sophgo {

namespace {

using Kind = Possession::Kind;

void give_back(const Possession& possession, uint32_t owner, bool memory_is_intact) {
    const auto& facts = possession.facts;
    if (possession.kind == Kind::Encoder)
        return destroy_left_encoder(possession);
    if (possession.kind == Kind::Group)
        return destroy_left_group(static_cast<int>(facts[0]), owner);
    if (!memory_is_intact)
        return;
    if (possession.kind == Kind::Loan) {
        media().release_block(media().block_at(facts[0]));
    } else if (possession.kind == Kind::Pool) {
        destroy_left_pool(possession);
    } else if (possession.kind == Kind::IonBlock) {
        in_child_process([&] {
            abi::IonBlock block;
            block.address = facts[0];
            return media().free_ion(&block) == 0;
        });
    } else if (possession.kind == Kind::Membership) {
        end_left_membership(possession);
    }
}

} // namespace

bool in_child_process(const std::function<bool()>& work) {
    const pid_t child = fork();
    if (child == 0)
        _exit(work() ? 0 : 1);
    int status = 0;
    // A program that ignores SIGCHLD leaves no status, and the next call will tell.
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return child > 0 && status == 0;
}

void clear_leftovers(const LedgerLock& lock) {
    for (const Estate& estate : estates(lock)) {
        const auto& all = estate.possessions;
        const auto has = [&](Kind kind, auto test) {
            return std::any_of(all.begin(), all.end(), [&](const Possession& possession) {
                return possession.kind == kind && test(possession);
            });
        };
        // While another process has the device open, the sensor goes on writing to that memory.
        if (has(Kind::Sensor, [](const Possession&) { return Sensor::is_in_use(); }))
            continue;
        NPU_LOG(Info, "Giving back ", all.size(), " things that a killed process had.");
        const bool memory_is_intact = has(Kind::Membership, witness_stands);
        for (size_t index = 0; index < all.size(); ++index) {
            // First, since giving a thing back twice is worse than never.
            estate.strike(index);
            give_back(all[index], estate.owner, memory_is_intact);
        }
    }
}

} // namespace npu::board::sophgo
