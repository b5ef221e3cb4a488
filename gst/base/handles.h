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

} // namespace npu::gst
