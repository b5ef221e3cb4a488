#include "backends/onnxruntime/api.h"

#include "backends/onnxruntime/telemetry.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::ort {

namespace {

constexpr uint32_t kApiVersion = 20;
constexpr const char* kAdvice =
    "Install ONNX Runtime 1.20 or newer, or set GST_NPU_ONNXRUNTIME to its library.";

std::string library_name() {
    if (const char* chosen = g_getenv("GST_NPU_ONNXRUNTIME"); chosen && *chosen) {
        const bool is_folder = g_file_test(chosen, G_FILE_TEST_IS_DIR);
        return is_folder ? concat(chosen, "/libonnxruntime.so") : chosen;
    }
    return file_exists(NPU_ONNXRUNTIME_LIBRARY) ? NPU_ONNXRUNTIME_LIBRARY : "libonnxruntime.so.1";
}

const OrtApiBase& api_base() {
    static const OrtApiBase* const base = [] {
        forbid_telemetry();
        const SharedLibrary library(library_name(), kAdvice);
        return library.function<decltype(OrtGetApiBase)>("OrtGetApiBase")();
    }();
    return *base;
}

void log_message(void*, OrtLoggingLevel, const char*, const char*, const char*, const char* text) {
    g_log("onnxruntime", G_LOG_LEVEL_DEBUG, "%s", text);
}

} // namespace

const OrtApi& api() {
    static const OrtApi* const table = api_base().GetApi(kApiVersion);
    if (!table)
        throw Error(Error::Kind::NotFound, "ONNX Runtime ", version(), " is too old. ", kAdvice);
    return *table;
}

std::string version() {
    return api_base().GetVersionString();
}

OrtEnv* environment() {
    // Never released: an abandoned run may still use it when the process exits.
    static OrtEnv* const shared = [] {
        OrtEnv* created = nullptr;
        check(api().CreateEnvWithCustomLogger(log_message, nullptr, ORT_LOGGING_LEVEL_WARNING,
                                              "gst-npu", &created),
              "start");
        check(api().DisableTelemetryEvents(created), "start");
        return created;
    }();
    return shared;
}

void check(OrtStatus* status, std::string_view action, std::string_view advice) {
    if (const Owned<OrtStatus, &OrtApi::ReleaseStatus> owned{status})
        throw Error(Error::Kind::Runtime, "ONNX Runtime ", version(), " cannot ", action, ": ",
                    trim(api().GetErrorMessage(status)), advice.empty() ? "" : " ", advice);
}

} // namespace npu::ort
