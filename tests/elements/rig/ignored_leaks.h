#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace npu::test {

/// GStreamer leaks its list of log functions on purpose, each time that the list changes.
template <typename Change>
void ignoring_leaks(Change change) {
#ifdef __SANITIZE_ADDRESS__
    const __lsan::ScopedDisabler disabled;
#endif
    change();
}

} // namespace npu::test
