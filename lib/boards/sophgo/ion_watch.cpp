#include "boards/sophgo/ion_watch.h"

#include <map>

#include "base/dynamic_links.h"
#include "boards/ledger.h"
#include "boards/sophgo/sdk.h"

namespace npu::board::sophgo {

namespace {

using Allocate = Status(uint64_t* physical, void** mapped, const char* name, uint32_t size);

struct Watch {
    Allocate* allocate = media().system.bind("CVI_SYS_IonAlloc");
    Allocate* allocate_cached = media().system.bind("CVI_SYS_IonAlloc_Cached");
    Status (*free)(uint64_t physical, void* mapped) = media().system.bind("CVI_SYS_IonFree");

    mutable std::mutex mutex;
    mutable std::map<uint64_t, Note> blocks;
};

template <Allocate* Watch::*Original>
Status allocate(uint64_t* physical, void** mapped, const char* name, uint32_t size) {
    const auto& watch = opened<Watch>();
    const Status status = (watch.*Original)(physical, mapped, name, size);
    const std::lock_guard lock(watch.mutex);
    if (status == 0)
        watch.blocks[*physical] = Note({Possession::Kind::IonBlock, {*physical}});
    return status;
}

Status free(uint64_t physical, void* mapped) {
    const auto& watch = opened<Watch>();
    const std::lock_guard lock(watch.mutex);
    watch.blocks.erase(physical);
    return watch.free(physical, mapped);
}

} // namespace

void watch_ion_of(const SharedLibrary& library) {
    opened<Watch>();
    const DynamicLinks links(library);
    links.redirect("CVI_SYS_IonAlloc", reinterpret_cast<const void*>(allocate<&Watch::allocate>));
    links.redirect("CVI_SYS_IonAlloc_Cached",
                   reinterpret_cast<const void*>(allocate<&Watch::allocate_cached>));
    links.redirect("CVI_SYS_IonFree", reinterpret_cast<const void*>(sophgo::free));
}

bool ion_has_room(uint32_t size) {
    uint64_t physical = 0;
    return allocate<&Watch::allocate>(&physical, nullptr, "gst-npu", size) == 0 &&
           sophgo::free(physical, nullptr) == 0;
}

void free_watched_ion() {
    const auto& blocks = opened<Watch>().blocks;
    while (!blocks.empty())
        sophgo::free(blocks.begin()->first, nullptr);
}

} // namespace npu::board::sophgo
