#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What libmpi shares with libnnie. README.md lists the settings.

namespace stand_in {

/// NNIE_STAND_IN_<name>, or else nothing.
std::string setting(const char* name);
bool is_hi3559a();

/// Whether the injected fault is `name`, and is meant for every occasion or for this one.
bool has_fault(std::string_view name, int64_t occasion = 0);

/// Changes a figure of the report, and returns its new value.
int64_t count(const std::string& name, int64_t change = 1);

void note(const std::string& text);
/// For what would corrupt or stop a board without any error code.
[[noreturn]] void misuse(const std::string& text);

bool system_is_started();

/// Media memory as NNIE sees it, past the CPU's cache. Null unless one block holds the range.
uint8_t* device_view(uint64_t physical, uint64_t size);
/// A block may not be freed while its count of users is above zero.
void add_users(uint64_t physical, int change);

} // namespace stand_in
