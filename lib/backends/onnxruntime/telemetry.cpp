#include "backends/onnxruntime/telemetry.h"

#include <vector>

#include <glib.h>
#include <unistd.h>

namespace npu::ort {

void forbid_telemetry() {
    if (g_strcmp0(g_getenv("ORT_DISABLE_TELEMETRY"), "1") == 0)
        return;

    // setenv() may free the list while another thread reads it. So a whole new list takes its
    // place, and neither is ever freed.
    static char setting[] = "ORT_DISABLE_TELEMETRY=1";
    static std::vector<char*>* list = nullptr;
    list = new std::vector<char*>();
    for (char** entry = environ; entry && *entry; ++entry) {
        if (!g_str_has_prefix(*entry, "ORT_DISABLE_TELEMETRY="))
            list->push_back(*entry);
    }
    list->push_back(setting);
    list->push_back(nullptr);
    __atomic_store_n(&environ, list->data(), __ATOMIC_RELEASE);
}

} // namespace npu::ort
