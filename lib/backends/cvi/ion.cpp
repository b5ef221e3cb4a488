#include "backends/cvi/ion.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <iterator>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace npu::cvi {

namespace {

// The interface of /dev/ion in Sophgo's kernels.

struct Heap {
    char name[32];
    uint32_t type;
    uint32_t id;
    uint32_t reserved[3];
};

struct HeapQuery {
    uint32_t count;
    alignas(8) uint64_t heaps;
    uint32_t reserved[2];
};

struct Allocation {
    alignas(8) uint64_t size;
    uint32_t heap_mask;
    uint32_t flags;
    int32_t descriptor;
    alignas(8) uint64_t physical_address;
    char name[32]; ///< Earlier kernels lack it.
};

static_assert(sizeof(Heap) == 52 && sizeof(HeapQuery) == 24 && sizeof(Allocation) == 64);

constexpr uint32_t kCarveOut = 2;
constexpr uint32_t kCached = 1;
constexpr uint32_t kQueryHeaps = _IOWR('I', 8, HeapQuery);
constexpr uint32_t kAllocate = _IOWR('I', 0, Allocation);
constexpr uint32_t kAllocateUnnamed =
    _IOC(_IOC_READ | _IOC_WRITE, 'I', 0, offsetof(Allocation, name));

/// Takes a block from the heap that the runtime uses, and gives it back.
bool fails_to_allocate(int ion, uint64_t size) {
    Heap heaps[8]{};
    HeapQuery query{std::size(heaps), reinterpret_cast<uintptr_t>(heaps), {}};
    ioctl(ion, kQueryHeaps, &query);
    const Heap* heap = std::find_if(std::begin(heaps), std::end(heaps),
                                    [](const Heap& each) { return each.type == kCarveOut; });
    if (heap == std::end(heaps))
        return false;

    Allocation block{size, 1U << heap->id, kCached, -1, 0, "gst-npu"};
    if (ioctl(ion, kAllocate, &block) != 0 &&
        (errno != EINVAL || ioctl(ion, kAllocateUnnamed, &block) != 0))
        return errno == ENOMEM;
    close(block.descriptor);
    return false;
}

} // namespace

bool ion_lacks(uint64_t size) {
    const int ion = open("/dev/ion", O_RDWR | O_CLOEXEC);
    if (ion < 0)
        return false;
    const bool lacks = fails_to_allocate(ion, size);
    close(ion);
    return lacks;
}

} // namespace npu::cvi
