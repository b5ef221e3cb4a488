#pragma once

#include <memory>
#include <typeinfo>

#include <gst/gst.h>

// How `gst-npu run` gives an element what must outlast it, such as its model or its counts. The
// element then neither makes that itself, nor reads the files for it.

namespace npu::gst {

/// An element that is lent this checks its settings, and writes nothing.
struct DryRun {};

/// Before the element starts.
template <typename T>
void lend(GstElement* element, std::shared_ptr<T> thing) {
    g_object_set_data_full(G_OBJECT(element), typeid(T).name(),
                           new std::shared_ptr<T>(std::move(thing)),
                           [](gpointer owned) { delete static_cast<std::shared_ptr<T>*>(owned); });
}

/// Null if the element is on its own.
template <typename T>
std::shared_ptr<T> borrow(GstElement* element) {
    void* lent = g_object_get_data(G_OBJECT(element), typeid(T).name());
    return lent ? *static_cast<std::shared_ptr<T>*>(lent) : nullptr;
}

} // namespace npu::gst
