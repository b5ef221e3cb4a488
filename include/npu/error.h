#pragma once

#include <stdexcept>

#include "concat.h"

namespace npu {

/// The one exception of the library. Its text says what is wrong, where, and what to do about it.
class Error : public std::runtime_error {
public:
    enum class Kind {
        NotFound, ///< A file, library or device is absent.
        Model,    ///< A model is damaged, or is not what its description says.
        Settings, ///< A property, side file or pipeline needs changing.
        Runtime,  ///< An inference runtime failed.
        Write,    ///< Output could not be stored.
    };

    template <typename... Parts>
    Error(Kind kind, const Parts&... parts) : std::runtime_error(concat(parts...)), kind_(kind) {}

    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

} // namespace npu
