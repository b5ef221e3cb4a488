#include "benchmarks/pipelines/rounds.h"

#include <algorithm>
#include <chrono>
#include <ctime>

namespace npu::bench {

namespace {

constexpr int kRounds = 9;

double median_of(std::vector<Times> rounds, double Times::*clock) {
    std::sort(rounds.begin(), rounds.end(),
              [clock](const Times& a, const Times& b) { return a.*clock < b.*clock; });
    return rounds[rounds.size() / 2].*clock;
}

} // namespace

Times time_of(const std::function<void()>& work) {
    const auto wall_start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    work();
    const double cpu = 1e3 * (std::clock() - cpu_start) / CLOCKS_PER_SEC;
    const std::chrono::duration<double, std::milli> wall =
        std::chrono::steady_clock::now() - wall_start;
    return {cpu, wall.count()};
}

std::vector<Times> time_in_rounds(int frames, const std::vector<std::function<void()>>& jobs) {
    // Pools grow and fonts load in a round that does not count.
    for (const auto& job : jobs)
        job();
    std::vector<std::vector<Times>> rounds(jobs.size());
    for (int round = 0; round < kRounds; ++round) {
        for (size_t job = 0; job < jobs.size(); ++job)
            rounds[job].push_back(time_of(jobs[job]));
    }

    std::vector<Times> medians(jobs.size());
    for (size_t job = 0; job < jobs.size(); ++job)
        medians[job] = {median_of(rounds[job], &Times::cpu) / frames,
                        median_of(rounds[job], &Times::wall) / frames};
    return medians;
}

} // namespace npu::bench
