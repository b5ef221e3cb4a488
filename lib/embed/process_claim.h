#pragma once

#include <memory>

// The child of a fork() has its parent's locks, thread pools and devices, but not the threads that
// serve them. Even new objects would wait for those, in GLib's and the runtimes' shared pools.

namespace npu {

/// To be called before threads or runtimes start. Throws if is_forked().
void claim_process();
/// Whether this process was forked from one that had been claimed.
bool is_forked();
/// Throws if is_forked().
void refuse_after_fork();

/// Leaves an object to the end of the process, where its destructor would wait for ever.
template <typename T>
void abandon(std::unique_ptr<T>& object) {
    [[maybe_unused]] const T* const left = object.release();
}

} // namespace npu
