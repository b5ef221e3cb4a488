#pragma once

#include <gst/gst.h>

#include "npu/error.h"

namespace npu::app {

/// An error, warning or info message as "element: text", with the cause from its debug text.
Error error_of(GstMessage* message);

/// Whether a source stopped because its neighbours agreed on no format, or were never linked.
bool is_about_linking(GstMessage* error);

/// Whether a stream could not be recognised, taken apart, decoded or stored as it is.
bool is_about_data(GstMessage* error);

} // namespace npu::app
