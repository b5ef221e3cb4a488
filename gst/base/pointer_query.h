#pragma once

#include <gst/gst.h>

// A query between our own elements, which is answered by writing to the asker's variable.

namespace npu::gst {

/// Whether an element downstream of `pad` has answered.
bool ask_peer(GstPad* pad, const char* name, void* answer);
bool is_query_named(GstQuery* query, const char* name);
void* answer_of(GstQuery* query);

} // namespace npu::gst
