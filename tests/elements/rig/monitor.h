#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace npu::test {

/// A value that some threads change and others wait on.
template <typename T>
class Monitor {
public:
    T get() const {
        const std::lock_guard lock(mutex_);
        return value_;
    }

    template <typename Change>
    void change(Change apply) {
        const std::lock_guard lock(mutex_);
        apply(value_);
        changed_.notify_all();
    }

    /// The deadline only turns a hang into a failure.
    template <typename Condition>
    bool wait_until(Condition holds) const {
        std::unique_lock lock(mutex_);
        return changed_.wait_for(lock, std::chrono::seconds(50), [&] { return holds(value_); });
    }

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    T value_{};
};

} // namespace npu::test
