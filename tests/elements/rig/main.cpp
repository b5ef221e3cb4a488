#include <gst/gst.h>
#include <gtest/gtest.h>

#include "base/handles.h"
#include "rig/ignored_leaks.h"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    npu::test::ignoring_leaks([&] { gst_init(nullptr, nullptr); });
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));

    npu::GlibError error;
    if (!npu::gst::Ref<GstPlugin>(gst_plugin_load_file(NPU_PLUGIN, error.out())))
        g_error("%s", error->message);
    return RUN_ALL_TESTS();
}
