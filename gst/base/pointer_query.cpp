#include "base/pointer_query.h"

#include "base/handles.h"

namespace npu::gst {

namespace {

constexpr const char* kAnswer = "answer";

} // namespace

bool ask_peer(GstPad* pad, const char* name, void* answer) {
    const MiniRef<GstQuery> query(gst_query_new_custom(
        GST_QUERY_CUSTOM, gst_structure_new(name, kAnswer, G_TYPE_POINTER, answer, nullptr)));
    return gst_pad_peer_query(pad, query.get());
}

bool is_query_named(GstQuery* query, const char* name) {
    return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM && gst_query_get_structure(query) &&
           gst_structure_has_name(gst_query_get_structure(query), name);
}

void* answer_of(GstQuery* query) {
    return g_value_get_pointer(gst_structure_get_value(gst_query_get_structure(query), kAnswer));
}

} // namespace npu::gst
