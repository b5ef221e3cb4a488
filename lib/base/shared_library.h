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
    /// Global symbols serve the libraries that are opened later.
    enum class Symbols { Local, Global };

    /// `advice` ends the text of any error.
    SharedLibrary(std::string name, std::string advice, Symbols symbols = Symbols::Local);

    template <typename Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

private:
    void* symbol(const char* name) const;

    std::string name_;
    std::string advice_;
    void* handle_;
};

/// Loadable modules lie below this library, both in the build folder and when installed.
std::string module_path(const std::string& relative);

} // namespace npu
