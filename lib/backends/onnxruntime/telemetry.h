#pragma once

namespace npu::ort {

/// To be called before the library is loaded. From 1.29 on it would report to its maker, and store
/// an id of the device, before any function of its API can forbid that.
void forbid_telemetry();

} // namespace npu::ort
