#pragma once

#include <memory>

#include <glib.h>

namespace npu {

template <auto Release>
struct Releaser {
    template <typename T>
    void operator()(T* resource) const {
        Release(resource);
    }
};

/// Owns a C resource, for example `Handle<GKeyFile, g_key_file_unref>`.
template <typename T, auto Release>
using Handle = std::unique_ptr<T, Releaser<Release>>;

using GlibString = Handle<char, g_free>;

/// Receives the GError of one GLib call.
class GlibError {
public:
    GlibError() = default;
    GlibError(const GlibError&) = delete;
    GlibError& operator=(const GlibError&) = delete;
    ~GlibError() { g_clear_error(&error_); }

    GError** out() { return &error_; }
    const GError* operator->() const { return error_; }
    explicit operator bool() const { return error_ != nullptr; }

private:
    GError* error_ = nullptr;
};

} // namespace npu
