#pragma once

#include <glib-object.h>

#include "npu/settings.h"

// A declared setting as a GObject property. Flags and numbers get their own types, the rest text.

namespace npu::gst {

GParamSpec* spec_for(const Key& key, GParamFlags flags);
void set_from(const GValue* value, const Key& key, Settings& settings);
void get_into(GValue* value, const GParamSpec* spec, const Settings& settings);

} // namespace npu::gst
