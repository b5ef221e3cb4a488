#pragma once

#include <string_view>
#include <vector>

#include "base/handles.h"

// Looking at the elements and pads of a pipeline.

namespace npu::gst {

/// The objects that `iterator` gives. It frees the iterator, which may be null.
template <typename T>
std::vector<Ref<T>> collect(GstIterator* iterator) {
    const Handle<GstIterator, gst_iterator_free> owned(iterator);
    std::vector<Ref<T>> items;
    const auto add = [](const GValue* item, gpointer to) {
        static_cast<std::vector<Ref<T>>*>(to)->emplace_back(
            static_cast<T*>(g_value_dup_object(item)));
    };
    while (iterator && gst_iterator_foreach(iterator, add, &items) == GST_ITERATOR_RESYNC) {
        items.clear();
        gst_iterator_resync(iterator);
    }
    return items;
}

/// The pads that data comes from or goes to within the element of `pad`.
inline std::vector<Ref<GstPad>> pads_linked_inside(GstPad* pad) {
    return collect<GstPad>(gst_pad_iterate_internal_links(pad));
}

/// Such as "appsink".
inline std::string_view factory_of(GstElement* element) {
    GstElementFactory* factory = gst_element_get_factory(element);
    return factory ? GST_OBJECT_NAME(factory) : "";
}

} // namespace npu::gst
