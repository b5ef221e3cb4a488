#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace npu {

/// Threads that run tasks in the order given. A task must own all that it touches, because one
/// that is stuck in a driver is left behind when the workers stop.
class WorkerThreads {
public:
    static constexpr std::chrono::seconds kPatience{2};

    explicit WorkerThreads(int count);
    WorkerThreads(const WorkerThreads&) = delete;
    WorkerThreads& operator=(const WorkerThreads&) = delete;
    /// Drops waiting tasks, and gives running ones kPatience to finish.
    ~WorkerThreads();

    void post(std::function<void()> task);
    void drop_waiting_tasks();

private:
    struct Queue;

    void stop();

    std::shared_ptr<Queue> queue_;
    std::vector<std::thread> threads_;
};

} // namespace npu
