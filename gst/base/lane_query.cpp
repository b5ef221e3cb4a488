#include "base/lane_query.h"

#include "base/handles.h"

namespace npu::gst {

namespace {

constexpr const char* kName = "npu-lane";
constexpr const char* kAnswer = "answer";

} // namespace

std::optional<std::weak_ptr<Lane>> query_lane(GstPad* pad) {
    std::weak_ptr<Lane> lane;
    const MiniRef<GstQuery> query(gst_query_new_custom(
        GST_QUERY_CUSTOM, gst_structure_new(kName, kAnswer, G_TYPE_POINTER, &lane, nullptr)));
    return gst_pad_peer_query(pad, query.get()) ? std::optional(lane) : std::nullopt;
}

bool is_lane_query(GstQuery* query) {
    return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM && gst_query_get_structure(query) &&
           gst_structure_has_name(gst_query_get_structure(query), kName);
}

void answer_lane_query(GstQuery* query, std::weak_ptr<Lane> lane) {
    void* answer =
        g_value_get_pointer(gst_structure_get_value(gst_query_get_structure(query), kAnswer));
    *static_cast<std::weak_ptr<Lane>*>(answer) = std::move(lane);
}

} // namespace npu::gst
