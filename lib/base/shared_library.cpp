#include "base/shared_library.h"

#include <cerrno>
#include <cstring>

#include <dlfcn.h>

#include "base/file.h"

namespace npu {

SharedLibrary::SharedLibrary(std::string name, std::string advice, Symbols symbols)
    : name_(std::move(name)), advice_(std::move(advice)),
      handle_(dlopen(name_.c_str(), (symbols == Symbols::Mutual ? RTLD_LAZY : RTLD_NOW) |
                                        (symbols == Symbols::Local ? RTLD_LOCAL : RTLD_GLOBAL))) {
    if (handle_)
        return;
    // Where a dependency is missing, glibc and musl put that one's name before the colon.
    const std::string cause = dlerror();
    if (cause.find(name_ + ": ") != cause.npos && cause.find(std::strerror(ENOENT)) != cause.npos)
        throw MissingLibrary(Error::Kind::NotFound, "Cannot find ", name_, ". ", advice_);
    throw Error(Error::Kind::NotFound, "Cannot load ", name_, " (", cause, "). ", advice_);
}

void* SharedLibrary::find(const char* name) const {
    return dlsym(handle_, name);
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = find(name);
    if (!address)
        throw Error(Error::Kind::NotFound, name_, " has no function ", name, ". ", advice_);
    return address;
}

std::string module_path(const std::string& relative) {
    static const char landmark = 0;
    Dl_info self{};
    dladdr(&landmark, &self);
    return folder_of(self.dli_fname) + '/' + relative;
}

} // namespace npu
