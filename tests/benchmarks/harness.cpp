#include "benchmarks/harness.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>

#include "core/error.h"

namespace npu::bench {

namespace {

constexpr int kRounds = 9;

double thread_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

double mean_time(const std::function<void(int)>& run) {
    run(kFrameCount - 1);
    const double start = thread_milliseconds();
    for (int frame = 0; frame < kFrameCount; ++frame)
        run(frame);
    return (thread_milliseconds() - start) / kFrameCount;
}

double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace

std::vector<test::TestImage> Bench::frames(PixelFormat format) const {
    std::ifstream file(frames_path_, std::ios::binary);
    std::vector<uint8_t> rgb(kFrameSize.width * kFrameSize.height * 3);
    std::vector<test::TestImage> result;
    for (int frame = 0; frame < kFrameCount; ++frame) {
        if (!file.read(reinterpret_cast<char*>(rgb.data()), rgb.size()))
            throw Error(Error::Kind::NotFound, frames_path_, " must hold ", kFrameCount,
                        " raw RGB frames of ", kFrameSize);
        result.emplace_back(format, kFrameSize, kBt709).paint([&](int x, int y) {
            const uint8_t* pixel = &rgb[(y * kFrameSize.width + x) * 3];
            return test::Rgb{float(pixel[0]), float(pixel[1]), float(pixel[2])};
        });
    }
    return result;
}

void Bench::compare(const std::string& title, const std::function<void(int)>& ours,
                    const std::vector<Contender>& baselines) {
    std::vector<double> our_times;
    std::vector<std::vector<double>> baseline_times(baselines.size());
    for (int round = 0; round < kRounds; ++round) {
        our_times.push_back(mean_time(ours));
        for (size_t i = 0; i < baselines.size(); ++i)
            baseline_times[i].push_back(mean_time(baselines[i].run));
    }

    const double our_time = median(our_times);
    std::printf("%s\n  %-34s %8.3f ms\n", title.c_str(), "gst-npu", our_time);
    for (size_t i = 0; i < baselines.size(); ++i) {
        const Contender& baseline = baselines[i];
        const double time = median(baseline_times[i]);
        std::printf("  %-34s %8.3f ms %7.2fx", baseline.name.c_str(), time, time / our_time);
        if (baseline.at_least > 0) {
            const bool met = time / our_time >= baseline.at_least;
            missed_targets_ += !met;
            std::printf("  target %.2fx: %s", baseline.at_least, met ? "met" : "MISSED");
        }
        std::putchar('\n');
    }
    std::fflush(stdout);
}

Group::Group(const char* name, void (*run)(Bench&)) : name(name), run(run) {
    all().push_back(this);
}

std::vector<const Group*>& Group::all() {
    static std::vector<const Group*> groups;
    return groups;
}

} // namespace npu::bench
