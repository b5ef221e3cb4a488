#pragma once

#include <functional>
#include <string>

#include <gst/gst.h>

namespace npu::gst {

/// `text` need not be valid UTF-8.
void post_warning(GstElement* element, const std::string& text,
                  GstResourceError code = GST_RESOURCE_ERROR_SETTINGS);
void post_info(GstElement* element, const std::string& text);

/// Posts warnings from any thread, for as long as the element lives.
std::function<void(const std::string&)> warner_for(GstElement* element);

} // namespace npu::gst
