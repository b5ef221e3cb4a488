// libsys. A cached mapping is a copy here, so that a missing invalidation or flush shows.

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "drivers/drivers.h"

using namespace stand_in;

namespace {

struct Mapping {
    uint64_t physical;
    uint32_t size;
};

std::mutex mutex;
auto& mappings = *new std::map<void*, Mapping>;
bool has_joined = false;

/// Null for memory that another library has mapped.
uint8_t* memory_behind(uint64_t physical, void* mapped, uint32_t size) {
    std::unique_lock lock(mutex);
    const auto found = mappings.find(mapped);
    if (found == mappings.end())
        return nullptr;
    if (found->second.physical != physical || found->second.size < size)
        misuse("a cache operation does not match its mapping");
    lock.unlock();
    return memory_at(physical, size);
}

} // namespace

extern "C" {

/// Stands for the function that the real library takes from libatomic without naming it.
bool needs_libatomic(size_t, void*) __asm__("__atomic_is_lock_free");

Status CVI_SYS_IonInvalidateCache(uint64_t physical, void* mapped, uint32_t size) {
    count(Work::Invalidation);
    if (const uint8_t* memory = memory_behind(physical, mapped, size))
        std::copy_n(memory, size, static_cast<uint8_t*>(mapped));
    return 0;
}

Status CVI_SYS_IonFlushCache(uint64_t physical, void* mapped, uint32_t size) {
    count(Work::Flush);
    if (uint8_t* memory = memory_behind(physical, mapped, size))
        std::copy_n(static_cast<uint8_t*>(mapped), size, memory);
    return 0;
}

void* CVI_SYS_MmapCache(uint64_t physical, uint32_t size) {
    if (has_fault("no-memory-access"))
        return nullptr;
    count(Work::Mapping);
    auto* mapped = new uint8_t[size];
    std::unique_lock lock(mutex);
    mappings[mapped] = {physical, size};
    lock.unlock();
    CVI_SYS_IonInvalidateCache(physical, mapped, size);
    return mapped;
}

Status CVI_SYS_Munmap(void* mapped, uint32_t size) {
    const std::lock_guard lock(mutex);
    if (mappings[mapped].size != size)
        misuse("an unmapping does not match a mapping");
    mappings.erase(mapped);
    delete[] static_cast<uint8_t*>(mapped);
    return 0;
}

Status CVI_SYS_GetCurPTS(uint64_t* microseconds) {
    using namespace std::chrono;
    *microseconds =
        duration_cast<std::chrono::microseconds>(steady_clock::now().time_since_epoch()).count();
    return 0;
}

Status CVI_SYS_VI_Open() {
    if (has_fault("no-drivers"))
        return -1;
    open_device(Device::Input);
    return 0;
}

Status CVI_SYS_VI_Close() {
    close_device(Device::Input);
    return 0;
}

Status CVI_SYS_Init() {
    open_device(Device::System);
    open_device(Device::Output);
    if (!sys::mark_started())
        sys::set_online(false);
    return CVI_SYS_VI_Open();
}

Status CVI_SYS_GetVIVPSSMode(void* modes) {
    put<uint32_t>(modes, 0, sys::is_online() ? 1 : 0);
    return 0;
}

Status CVI_SYS_SetVIVPSSMode(const void* modes) {
    sys::set_online(get<uint32_t>(modes, 0) != 0);
    return 0;
}

Status CVI_SYS_SetVPSSModeEx(const void* /*mode*/) {
    return 0;
}

Status CVI_SYS_Bind(const void* from, const void* to) {
    return sys::bind(from, to, true);
}

Status CVI_SYS_UnBind(const void* from, const void* to) {
    return sys::bind(from, to, false);
}

Status CVI_SYS_IonAlloc(uint64_t* physical, void** /*mapped*/, const char* /*name*/,
                        uint32_t size) {
    *physical = ion::allocate(size);
    return *physical != 0 ? 0 : static_cast<Status>(0xc002800c);
}

Status CVI_SYS_IonAlloc_Cached(uint64_t* physical, void** /*mapped*/, const char* /*name*/,
                               uint32_t size) {
    *physical = ion::allocate(size);
    return *physical != 0 ? 0 : static_cast<Status>(0xc002800c);
}

Status CVI_SYS_IonFree(uint64_t physical, void* /*mapped*/) {
    return ion::free(physical);
}

Status ionFree(const void* block) {
    return ion::free(get<uint64_t>(block, 16));
}

Status CVI_VB_SetConfig(const void* config) {
    if (get<uint32_t>(config, 0) == 0 || has_fault("no-drivers"))
        return -1;
    return pools::configure(get<uint32_t>(config, 4), get<uint32_t>(config, 8));
}

Status CVI_VB_Init() {
    if (!needs_libatomic(1, nullptr))
        return -1;
    return std::exchange(has_joined, true) ? 0 : pools::join();
}

Status CVI_VB_Exit() {
    return std::exchange(has_joined, false) ? pools::leave() : 0;
}

uint32_t CVI_VB_CreatePool(const void* config) {
    return pools::create(get<uint32_t>(config, 0), get<uint32_t>(config, 4));
}

Status CVI_VB_DestroyPool(uint32_t pool) {
    return pools::destroy(pool);
}

uint64_t CVI_VB_GetBlock(uint32_t pool, uint32_t size) {
    return pools::take(pool, size);
}

Status CVI_VB_ReleaseBlock(uint64_t handle) {
    return pools::release(handle);
}

uint64_t CVI_VB_PhysAddr2Handle(uint64_t physical) {
    return pools::handle_at(physical);
}

uint64_t CVI_VB_Handle2PhysAddr(uint64_t handle) {
    return pools::describe(handle).address;
}

uint32_t CVI_VB_Handle2PoolId(uint64_t handle) {
    return pools::describe(handle).pool;
}

Status CVI_VB_InquireUserCnt(uint64_t handle, uint32_t* users) {
    *users = pools::describe(handle).users;
    return 0;
}

} // extern "C"
