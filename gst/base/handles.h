#pragma once

#include <gst/gst.h>

#include "base/handle.h"

namespace npu::gst {

inline void unref_mini_object(void* object) {
    gst_mini_object_unref(static_cast<GstMiniObject*>(object));
}

// As a Handle's argument, an inline function would hide the type in a build for size.
struct MiniReleaser {
    void operator()(void* object) const { unref_mini_object(object); }
};

/// Owns one reference to a buffer, event, query, message or caps.
template <typename T>
using MiniRef = std::unique_ptr<T, MiniReleaser>;

/// Owns one reference to a GstObject.
template <typename T>
using Ref = Handle<T, gst_object_unref>;

struct PoolCloser {
    void operator()(GstBufferPool* pool) const {
        gst_buffer_pool_set_active(pool, FALSE);
        gst_object_unref(pool);
    }
};

/// Owns a buffer pool, and deactivates it at the end.
using ActivePool = std::unique_ptr<GstBufferPool, PoolCloser>;

} // namespace npu::gst
