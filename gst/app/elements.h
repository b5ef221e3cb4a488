#pragma once

#include <string>
#include <vector>

#include "base/graph.h"

// Finding the elements of a pipeline, and setting them from text.

namespace npu::app {

using gst::factory_of;
using gst::MiniRef;
using gst::pads_linked_inside;
using gst::Ref;
using Elements = std::vector<Ref<GstElement>>;

template <typename T>
Ref<T> another_ref(T* object) {
    return Ref<T>(static_cast<T*>(gst_object_ref(object)));
}

/// Starts GStreamer, with the plugin that was installed along with this library if it has no other.
void init_gstreamer();

bool is_ours(GstObject* object);
bool is_source(GstElement* element);

/// The element of the launch line that is, or holds, `object`. Null for the pipeline itself.
Ref<GstElement> outermost(GstObject* object);

Elements children_of(GstElement* bin);
/// At any depth, and of any factory if none is named.
Elements elements_in(GstElement* pipeline, std::string_view factory = {});
Elements sources_of(GstElement* pipeline);
/// The gst-npu elements that feed no other.
Elements last_of_ours(GstElement* pipeline);
std::vector<Ref<GstPad>> src_pads_of(GstElement* element);
std::vector<Ref<GstPad>> sink_pads_of(GstElement* element);

/// Borrowed from the pipeline.
GstElement* find_element(GstElement* pipeline, const std::string& name);
/// The candidate of that name or, with no name, the only one. `what` is what errors call them.
GstElement* choose(const Elements& candidates, const std::string& name, std::string_view what);

void set_property(GstElement* element, const std::string& property, const std::string& text);
/// Empty if it is unset, or the element has no such string.
std::string string_property(GstElement* element, const char* property);
/// Of a whole number, a flag or a choice. Zero if the element has no such property.
int64_t number_property(GstElement* element, const char* property);

} // namespace npu::app
