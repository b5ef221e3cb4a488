#pragma once

#include <gst/gst.h>

#include "base/handle.h"

namespace npu::gst {

inline void unref_mini_object(void* object) {
    gst_mini_object_unref(static_cast<GstMiniObject*>(object));
}

/// Owns one reference to a buffer, event, query, message or caps.
template <typename T>
using MiniRef = Handle<T, unref_mini_object>;

/// Owns one reference to a GstObject.
template <typename T>
using Ref = Handle<T, gst_object_unref>;

inline void close_pool(GstBufferPool* pool) {
    gst_buffer_pool_set_active(pool, FALSE);
    gst_object_unref(pool);
}

/// Owns a buffer pool, and deactivates it at the end.
using ActivePool = Handle<GstBufferPool, close_pool>;

} // namespace npu::gst
