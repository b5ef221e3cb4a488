// Prints as JSON what the drivers hold, and what they have been asked to do.

#include <algorithm>
#include <iostream>

#include "drivers/state.h"

int main() {
    using namespace stand_in;
    const Call call;
    uint64_t bytes = 0;
    for (const Allocation& block : call->allocations)
        bytes += block.size;
    int blocks = 0;
    for (const Pool& pool : call->pools)
        blocks += std::count_if(pool.users.begin(), pool.users.end(),
                                [](int users) { return users > 0; });
    for (const ForeignBlock& block : call->foreign_blocks)
        blocks += block.users > 0 ? 1 : 0;
    const auto existing = [](const auto& all) {
        return std::count_if(all.begin(), all.end(), [](const auto& each) { return each.exists; });
    };
    const Counts& counts = call->counts;
    std::cout << R"({"held": {"ion": )" << bytes << R"(, "blocks": )" << blocks
              << R"(, "members": )" << call->members << R"(, "groups": )" << existing(call->groups)
              << R"(, "encoders": )" << existing(call->encoders) << R"(, "sensors": )"
              << call->input.has_pipe << R"(}, "mappings": )" << counts.work[0]
              << R"(, "invalidations": )" << counts.work[1] << R"(, "flushes": )" << counts.work[2]
              << R"(, "scaled": )" << counts.scaled << R"(, "encoded": )" << counts.encoded
              << R"(, "shown": )" << counts.shown << R"(, "refused": )" << counts.refused << "}\n";
}
