#include "base/element.h"
#include "base/log.h"

namespace {

GstDebugCategory* library_category = nullptr;

GstDebugLevel level_of(npu::LogLevel level) {
    if (level == npu::LogLevel::Info)
        return GST_LEVEL_INFO;
    return level == npu::LogLevel::Debug ? GST_LEVEL_DEBUG : GST_LEVEL_LOG;
}

constexpr npu::LogSink kToGstreamer{[](npu::LogLevel level) {
                                        return level_of(level) <=
                                               gst_debug_category_get_threshold(library_category);
                                    },
                                    [](npu::LogLevel level, const char* file, const char* function,
                                       int line, const std::string& text) {
                                        gst_debug_log(library_category, level_of(level), file,
                                                      function, line, nullptr, "%s", text.c_str());
                                    }};

gboolean init_plugin(GstPlugin* plugin) {
    using namespace npu::gst;
    GST_DEBUG_CATEGORY_INIT(library_category, "npu", 0, "Models, their decoders and the scheduler");
    if (library_category)
        npu::log_sink = &kToGstreamer;
    for (const auto type : Listed::all()) {
        if (!register_element(plugin, type()))
            return FALSE;
    }
    return TRUE;
}

} // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, npu, "Video inference on edge accelerators",
                  init_plugin, NPU_VERSION, "LGPL", PACKAGE, "Unknown package origin")
