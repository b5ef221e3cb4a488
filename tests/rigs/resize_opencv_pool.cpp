// Usage: resize-opencv-pool MODEL
// Loads a model with one number of threads after another, while it also runs. Prints how often
// OpenCV's pool was resized, and how often it was in use at that moment.

#include <atomic>
#include <cstdio>
#include <thread>

#include <opencv2/core.hpp>
#include <opencv2/core/parallel/parallel_backend.hpp>

#include "model/backend_loader.h"

namespace {

struct WatchedPool : cv::parallel::ParallelForAPI {
    void parallel_for(int tasks, FN_parallel_for_body_cb_t body, void* data) override {
        ++users;
        body(0, tasks, data);
        --users;
    }

    int setNumThreads(int count) override {
        ++resizes;
        // Long enough for a run that is under way to come to its next parallel loop.
        bool is_used = false;
        for (int look = 0; look < 100 && !is_used; ++look) {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
            is_used = users > 0;
        }
        clashes += is_used ? 1 : 0;
        return threads.exchange(count);
    }

    int getThreadNum() const override { return 0; }
    int getNumThreads() const override { return threads; }
    const char* getName() const override { return "watched"; }

    std::atomic<int> users{0};
    std::atomic<int> threads{1};
    int resizes = 0;
    int clashes = 0;
};

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2)
        return 2;
    const auto pool = std::make_shared<WatchedPool>();
    cv::parallel::setParallelForBackend(pool, false);
    const npu::Backend& backend = *npu::choose_backend(argv[1], "opencv").backend;
    const auto load = [&](int threads) {
        return backend.load({argv[1]}, {backend.describe({argv[1]}).input.shape, threads});
    };

    const auto model = load(2);
    std::atomic<bool> is_done{false};
    std::thread runner([&, request = model->create_request()] {
        while (!is_done)
            request->run(1);
    });
    for (const int threads : {3, 3, 2, 3, 2})
        load(threads);
    is_done = true;
    runner.join();
    std::printf("%d %d\n", pool->resizes, pool->clashes);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
