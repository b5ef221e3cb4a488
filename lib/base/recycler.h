#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace npu {

/// Lends objects that keep their memory from loan to loan. Each comes back with its last user, on
/// whichever thread that is. It must be owned by a shared_ptr, which loans keep alive.
template <typename T>
class Recycler : public std::enable_shared_from_this<Recycler<T>> {
public:
    std::shared_ptr<T> lend() {
        const std::lock_guard lock(mutex_);
        if (idle_.empty())
            idle_.push_back(std::make_unique<T>());
        T* object = idle_.back().release();
        idle_.pop_back();
        return {object, [self = this->shared_from_this()](T* returned) {
                    const std::lock_guard lock(self->mutex_);
                    self->idle_.emplace_back(returned);
                }};
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<T>> idle_;
};

} // namespace npu
