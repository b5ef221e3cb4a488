#pragma once

#include <string>

namespace npu {

/// A library opened at run time. It is never closed: runtimes leave threads and exit handlers.
class SharedLibrary {
public:
    /// `advice` ends the text of any error.
    SharedLibrary(std::string name, std::string advice);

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

} // namespace npu
