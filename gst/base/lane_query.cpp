#include "base/lane_query.h"

#include "base/pointer_query.h"

namespace npu::gst {

namespace {

constexpr const char* kName = "npu-lane";

} // namespace

std::optional<std::weak_ptr<Lane>> query_lane(GstPad* pad) {
    std::weak_ptr<Lane> lane;
    return ask_peer(pad, kName, &lane) ? std::optional(lane) : std::nullopt;
}

bool is_lane_query(GstQuery* query) {
    return is_query_named(query, kName);
}

void answer_lane_query(GstQuery* query, std::weak_ptr<Lane> lane) {
    *static_cast<std::weak_ptr<Lane>*>(answer_of(query)) = std::move(lane);
}

} // namespace npu::gst
