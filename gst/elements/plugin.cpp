#include "base/element.h"

namespace {

gboolean init_plugin(GstPlugin* plugin) {
    using namespace npu::gst;
    GST_DEBUG_CATEGORY_INIT(npu_debug, "npu", 0, "Inference on edge accelerators");
    for (const auto type : Listed::all()) {
        if (!register_element(plugin, type()))
            return FALSE;
    }
    return TRUE;
}

} // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, npu, "Video inference on edge accelerators",
                  init_plugin, NPU_VERSION, "LGPL", PACKAGE, "Unknown package origin")
