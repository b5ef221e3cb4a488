#pragma once

#include <string>

#include "backends/onnxruntime/abi.h"
#include "base/handle.h"

// ONNX Runtime's C API, opened at run time so that users can choose the library.

namespace npu::ort {

/// Throws if the library is missing or too old.
abi::Table api();
abi::Environment* environment();
std::string version();

template <typename Entry, typename... Arguments>
auto call(Arguments... arguments) {
    return Entry::in(api())(arguments...);
}

/// Throws the status, if any, as the cause of "ONNX Runtime cannot <action>".
void check(abi::Status* status, std::string_view action, std::string_view advice = "");

template <typename T, typename Release>
using Owned = Handle<T, call<Release, T*>>;

using Session = Owned<abi::Session, abi::ReleaseSession>;
using SessionOptions = Owned<abi::SessionOptions, abi::ReleaseSessionOptions>;
using Value = Owned<abi::Value, abi::ReleaseValue>;
using ShapeInfo = Owned<abi::ShapeInfo, abi::ReleaseTensorTypeAndShapeInfo>;

/// Calls a function of the API whose last argument receives a new object.
template <typename Owner, typename Entry, typename... Arguments>
Owner create(Arguments... arguments) {
    typename Owner::pointer object = nullptr;
    check(call<Entry>(arguments..., &object), "allocate");
    return Owner(object);
}

} // namespace npu::ort
