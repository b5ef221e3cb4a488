#pragma once

#include <cstdint>

#include "base/shared_library.h"

// The sensor's libraries take many megabytes of ION memory, tell no one where, and the kernel keeps
// them when the process is killed.

namespace npu::board::sophgo {

/// Notes in the ledger each block that `library` takes from now on.
void watch_ion_of(const SharedLibrary& library);

bool ion_has_room(uint32_t size);

/// Frees what the libraries still have, as after a start that failed half-way.
void free_watched_ion();

} // namespace npu::board::sophgo
