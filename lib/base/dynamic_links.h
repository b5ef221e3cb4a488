#pragma once

#include <cstdint>
#include <string_view>

#include "base/shared_library.h"

namespace npu {

/// The tables by which a loaded library is linked to others.
class DynamicLinks {
public:
    explicit DynamicLinks(const SharedLibrary& library);

    bool imports(std::string_view symbol) const;
    /// 0 if the library does not define it.
    size_t size_of(std::string_view symbol) const;
    /// Points this library's uses of `symbol`, and no one else's, to `replacement`.
    void redirect(std::string_view symbol, const void* replacement) const;
    /// Sends to standard error what the library prints. It would corrupt JSON or video on standard
    /// output.
    void divert_output() const;

private:
    struct Table {
        uintptr_t start = 0;
        size_t size = 0;
    };

    template <typename Visit>
    void for_each_use(std::string_view symbol, Visit visit) const;

    uintptr_t base_ = 0;
    uintptr_t symbols_ = 0;
    uintptr_t names_ = 0;
    Table calls_;
    Table addresses_;
};

} // namespace npu
