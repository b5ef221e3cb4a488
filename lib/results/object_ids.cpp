#include "results/object_ids.h"

#include <mutex>

namespace npu {

void number_objects(std::vector<Object>& objects) {
    // 32-bit boards have no 64-bit atomics without another library.
    static std::mutex mutex;
    static uint64_t last_id = 0;
    const std::lock_guard lock(mutex);
    for (Object& object : objects) {
        if (object.id == 0)
            object.id = ++last_id;
    }
}

} // namespace npu
