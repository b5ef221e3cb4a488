#pragma once

#include <string>

#include <gst/gst.h>

namespace npu::gst {

/// `text` need not be valid UTF-8.
void post_warning(GstElement* element, const std::string& text,
                  GstResourceError code = GST_RESOURCE_ERROR_SETTINGS);
void post_info(GstElement* element, const std::string& text);

} // namespace npu::gst
