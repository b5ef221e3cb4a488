#include "boards/hisilicon/depth.h"

#include "base/log.h"
#include "boards/hisilicon/sdk.h"

namespace npu::board::hisilicon {

namespace {

/// As the SDK's own tools choose. Each frame in the queue is one that the streamer lacks.
constexpr uint32_t kDepth = 2;

/// Returns whether the depth was `from` and is now `to`.
bool change_depth(int group, int channel, uint32_t from, uint32_t to) {
    // A chip has three or four physical channels, and the extended ones follow.
    constexpr int kAlwaysPhysical = 3;
    Record attributes;
    const bool is_extended =
        channel >= kAlwaysPhysical && media().get_extended(group, channel, &attributes) == 0;
    if (!is_extended && media().get_channel(group, channel, &attributes) != 0)
        return false;
    const size_t offset = is_extended ? abi::kExtendedDepthOffset : abi::kDepthOffset;
    if (attributes.as<uint32_t>(offset) != from)
        return false;
    attributes.put(offset, to);
    return (is_extended ? media().set_extended : media().set_channel)(group, channel,
                                                                      &attributes) == 0;
}

} // namespace

void RaisedDepth::raise() {
    if (!change_depth(group_, channel_, 0, kDepth))
        return;
    raised_ = {Possession::Kind::Depth,
               {static_cast<uint64_t>(group_), static_cast<uint64_t>(channel_)}};
    note_ = Note(*raised_);
    NPU_LOG(Info, "VPSS group ", group_, ", channel ", channel_, " now has a depth of ", kDepth);
}

RaisedDepth::~RaisedDepth() {
    if (raised_)
        restore_depth(*raised_);
}

void restore_depth(const Possession& depth) {
    change_depth(static_cast<int>(depth.facts[0]), static_cast<int>(depth.facts[1]), kDepth, 0);
}

} // namespace npu::board::hisilicon
