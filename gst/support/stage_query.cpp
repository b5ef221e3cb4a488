#include "support/stage_query.h"

#include "support/handles.h"

namespace npu::gst {

namespace {

constexpr const char* kName = "npu-stage";
constexpr const char* kAnswer = "answer";

} // namespace

std::shared_ptr<const Stage> query_stage(GstPad* pad) {
    std::shared_ptr<const Stage> stage;
    const MiniRef<GstQuery> query(gst_query_new_custom(
        GST_QUERY_CUSTOM, gst_structure_new(kName, kAnswer, G_TYPE_POINTER, &stage, nullptr)));
    gst_pad_peer_query(pad, query.get());
    return stage;
}

bool is_stage_query(GstQuery* query) {
    return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM && gst_query_get_structure(query) &&
           gst_structure_has_name(gst_query_get_structure(query), kName);
}

void answer_stage_query(GstQuery* query, std::shared_ptr<const Stage> stage) {
    void* answer =
        g_value_get_pointer(gst_structure_get_value(gst_query_get_structure(query), kAnswer));
    *static_cast<std::shared_ptr<const Stage>*>(answer) = std::move(stage);
}

} // namespace npu::gst
