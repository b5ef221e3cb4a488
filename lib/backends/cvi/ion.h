#pragma once

#include <cstdint>

namespace npu::cvi {

/// Whether the kernel says that the TPU's memory has no free block of this size. Where it cannot be
/// asked, as with the simulator, the answer is no.
bool ion_lacks(uint64_t size);

} // namespace npu::cvi
