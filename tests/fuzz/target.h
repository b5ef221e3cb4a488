#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "npu/error.h"

namespace npu::fuzz {

/// Hands any bytes to a part of the product. It may throw npu::Error, and nothing else.
struct Target {
    enum class Format { Any, Protobuf };

    /// Adds itself to targets().
    Target(const char* name, void (*feed)(std::string_view), Format format = Format::Any);

    void (*feed)(std::string_view input);
    Format format;
};

const std::map<std::string, const Target*>& targets();

/// For what must hold of anything that the product accepts.
#define NPU_REQUIRE(condition)                                                                     \
    ((condition) ? void() : npu::fuzz::fail(__FILE__, __LINE__, #condition))

[[noreturn]] void fail(const char* file, int line, const char* condition);

/// False if the product refuses.
template <typename Action>
bool accepts(Action action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        NPU_REQUIRE(*error.what() != '\0');
        return false;
    }
}

/// An input holds several files or values between lines of "--8<--". Missing ones are empty.
std::vector<std::string_view> parts_of(std::string_view input, size_t count);

/// Writes into a folder that goes with the process, and returns the path.
std::string write_file(const std::string& name, std::string_view content);

} // namespace npu::fuzz
