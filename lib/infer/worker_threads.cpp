#include "infer/worker_threads.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include <pthread.h>

namespace npu {

struct WorkerThreads::Queue {
    std::mutex mutex;
    std::condition_variable has_work;
    std::condition_variable task_ended;
    std::deque<std::function<void()>> tasks;
    int running = 0;
    bool stopping = false;

    void serve() {
        pthread_setname_np(pthread_self(), "npu-worker");
        std::unique_lock lock(mutex);
        for (;;) {
            has_work.wait(lock, [&] { return stopping || !tasks.empty(); });
            if (stopping)
                return;
            std::function<void()> task = std::move(tasks.front());
            tasks.pop_front();
            ++running;
            lock.unlock();
            task();
            task = nullptr;
            lock.lock();
            --running;
            task_ended.notify_all();
        }
    }
};

WorkerThreads::WorkerThreads(int count) : queue_(std::make_shared<Queue>()) {
    try {
        while (static_cast<int>(threads_.size()) < count)
            threads_.emplace_back([queue = queue_] { queue->serve(); });
    } catch (...) {
        stop();
        throw;
    }
}

WorkerThreads::~WorkerThreads() {
    stop();
}

void WorkerThreads::stop() {
    drop_waiting_tasks();
    std::unique_lock lock(queue_->mutex);
    queue_->stopping = true;
    queue_->has_work.notify_all();
    const bool idle =
        queue_->task_ended.wait_for(lock, kPatience, [&] { return queue_->running == 0; });
    lock.unlock();
    for (std::thread& thread : threads_) {
        if (idle)
            thread.join();
        else
            thread.detach();
    }
}

void WorkerThreads::post(std::function<void()> task) {
    const std::lock_guard lock(queue_->mutex);
    queue_->tasks.push_back(std::move(task));
    queue_->has_work.notify_one();
}

void WorkerThreads::drop_waiting_tasks() {
    std::deque<std::function<void()>> dropped;
    const std::lock_guard lock(queue_->mutex);
    dropped.swap(queue_->tasks);
}

} // namespace npu
