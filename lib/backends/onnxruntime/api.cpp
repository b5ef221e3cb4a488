#include "backends/onnxruntime/api.h"

#include <algorithm>

#include "backends/onnxruntime/telemetry.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::ort {

namespace {

constexpr const char* kSoname = "libonnxruntime.so.1";
constexpr const char* kAdvice = "Install the package gst-npu-onnxruntime, or set "
                                "GST_NPU_ONNXRUNTIME to a library of ONNX Runtime 1.20 or newer.";

/// Debian adds the minor version to the soname.
SharedLibrary open_the_systems() {
    try {
        return {kSoname, kAdvice};
    } catch (const MissingLibrary&) {
        for (uint32_t minor = 99; minor >= abi::kVersion; --minor) {
            try {
                return {concat(kSoname, '.', minor), kAdvice};
            } catch (const MissingLibrary&) {
                continue;
            }
        }
        throw;
    }
}

/// Only a development package has the name without a version. Where it is there, it sorts first.
std::string library_in(const std::string& folder) {
    for (const std::string& place : {folder, folder + "/lib"}) {
        std::vector<std::string> names = list_folder(place);
        std::sort(names.begin(), names.end());
        for (const std::string& name : names) {
            if (starts_with(name, "libonnxruntime.so"))
                return concat(place, '/', name);
        }
    }
    return concat(folder, '/', kSoname);
}

SharedLibrary open_library() {
    if (const char* chosen = g_getenv("GST_NPU_ONNXRUNTIME"); chosen && *chosen)
        return {is_folder(chosen) ? library_in(chosen) : chosen, kAdvice};
    const std::string packaged = module_path(concat("backends/onnxruntime/", kSoname));
    for (const std::string& path : {std::string(NPU_ONNXRUNTIME_LIBRARY), packaged}) {
        if (file_exists(path))
            return {path, kAdvice};
    }
    return open_the_systems();
}

const abi::Base& api_base() {
    static const abi::Base* const base = [] {
        forbid_telemetry();
        return open_library().function<abi::GetApiBase>("OrtGetApiBase")();
    }();
    return *base;
}

void log_message(void*, int, const char*, const char*, const char*, const char* text) {
    g_log("onnxruntime", G_LOG_LEVEL_DEBUG, "%s", text);
}

} // namespace

abi::Table api() {
    static const abi::Table table = api_base().get_api(abi::kVersion);
    if (!table)
        throw Error(Error::Kind::NotFound, "ONNX Runtime ", version(), " is too old. ", kAdvice);
    return table;
}

std::string version() {
    return api_base().get_version_string();
}

abi::Environment* environment() {
    // Never released: an abandoned run may still use it when the process exits.
    static abi::Environment* const shared = [] {
        abi::Environment* created = nullptr;
        check(call<abi::CreateEnvWithCustomLogger>(log_message, nullptr, abi::kLogWarnings,
                                                   "gst-npu", &created),
              "start");
        check(call<abi::DisableTelemetryEvents>(created), "start");
        return created;
    }();
    return shared;
}

void check(abi::Status* status, std::string_view action, std::string_view advice) {
    if (const Owned<abi::Status, abi::ReleaseStatus> owned{status})
        throw Error(Error::Kind::Runtime, "ONNX Runtime ", version(), " cannot ", action, ": ",
                    trim(call<abi::GetErrorMessage>(status)), advice.empty() ? "" : " ", advice);
}

} // namespace npu::ort
