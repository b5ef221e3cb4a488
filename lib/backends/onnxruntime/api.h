#pragma once

#include <string>

#include <onnxruntime_c_api.h>

#include "base/handle.h"

// ONNX Runtime's C API, opened at run time so that users can choose the library.

namespace npu::ort {

/// Throws if the library is missing or too old.
const OrtApi& api();
OrtEnv* environment();
std::string version();

/// Throws the status, if any, as the cause of "ONNX Runtime cannot <action>".
void check(OrtStatus* status, std::string_view action, std::string_view advice = "");

template <auto Member, typename T>
void release(T* object) {
    (api().*Member)(object);
}

template <typename T, auto Member>
using Owned = Handle<T, release<Member, T>>;

using Session = Owned<OrtSession, &OrtApi::ReleaseSession>;
using SessionOptions = Owned<OrtSessionOptions, &OrtApi::ReleaseSessionOptions>;
using Value = Owned<OrtValue, &OrtApi::ReleaseValue>;
using ShapeInfo = Owned<OrtTensorTypeAndShapeInfo, &OrtApi::ReleaseTensorTypeAndShapeInfo>;

/// Calls a function of the API whose last argument receives a new object.
template <typename Owner, typename Function, typename... Arguments>
Owner create(Function function, Arguments... arguments) {
    typename Owner::pointer object = nullptr;
    check(function(arguments..., &object), "allocate");
    return Owner(object);
}

} // namespace npu::ort
