#pragma once

#include <string>

#include "npu/error.h"

namespace npu {

/// No library has that name, as opposed to one that is there and does not load.
struct MissingLibrary : Error {
    using Error::Error;
};

/// A library opened at run time. It is never closed: runtimes leave threads and exit handlers.
class SharedLibrary {
public:
    /// Global symbols serve the libraries that are opened later. Mutual ones do too, and the
    /// library may in turn use the symbols of those.
    enum class Symbols { Local, Global, Mutual };

    /// `advice` ends the text of any error.
    SharedLibrary(std::string name, std::string advice, Symbols symbols = Symbols::Local);

    template <typename Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

    /// Becomes whichever function pointer it initialises.
    struct Address {
        void* address;

        template <typename Function>
        operator Function*() const { // NOLINT(google-explicit-constructor)
            return reinterpret_cast<Function*>(address);
        }
    };

    Address bind(const char* name) const { return {symbol(name)}; }
    /// Null if the library lacks it.
    void* find(const char* name) const;
    void* handle() const { return handle_; }

private:
    void* symbol(const char* name) const;

    std::string name_;
    std::string advice_;
    void* handle_;
};

/// Loadable modules lie below this library, both in the build folder and when installed.
std::string module_path(const std::string& relative);

} // namespace npu
