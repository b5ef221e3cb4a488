#pragma once

#include <optional>

#include "boards/ledger.h"

namespace npu::board::hisilicon {

/// A VPSS channel lends only the frames that it queues, and streamers have it queue none. This
/// gives it a queue while it lives.
class RaisedDepth {
public:
    RaisedDepth(int group, int channel) : group_(group), channel_(channel) {}
    RaisedDepth(const RaisedDepth&) = delete;
    RaisedDepth& operator=(const RaisedDepth&) = delete;
    ~RaisedDepth();

    /// Does nothing if the channel has a queue, or does not exist.
    void raise();

private:
    int group_;
    int channel_;
    std::optional<Possession> raised_;
    Note note_;
};

void restore_depth(const Possession& depth);

} // namespace npu::board::hisilicon
