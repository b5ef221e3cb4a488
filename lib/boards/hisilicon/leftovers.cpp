#include "boards/hisilicon/leftovers.h"

#include "base/log.h"
#include "boards/hisilicon/depth.h"
#include "boards/hisilicon/display.h"
#include "boards/hisilicon/encoder.h"
#include "boards/hisilicon/panel.h"
#include "boards/hisilicon/pool.h"
#include "boards/hisilicon/sdk.h"

namespace npu::board::hisilicon {

namespace {

void give_back(const Possession& possession) {
    using Kind = Possession::Kind;
    if (possession.kind == Kind::Layer)
        stop_layer();
    else if (possession.kind == Kind::Panel)
        stop_left_panel(possession);
    else if (possession.kind == Kind::Encoder)
        destroy_left_encoder(possession);
    else if (possession.kind == Kind::Depth)
        restore_depth(possession);
    else if (possession.kind == Kind::Loan)
        media().release_block(media().block_at(possession.facts[0]));
    else if (possession.kind == Kind::Pool)
        destroy_left_pool(possession);
}

} // namespace

void clear_leftovers() {
    const LedgerLock lock;
    for (const Estate& estate : estates(lock)) {
        NPU_LOG(Info, "Giving back ", estate.possessions.size(),
                " things that a killed process had.");
        for (size_t index = 0; index < estate.possessions.size(); ++index) {
            // First, since giving a thing back twice is worse than never.
            estate.strike(index);
            give_back(estate.possessions[index]);
        }
    }
}

} // namespace npu::board::hisilicon
