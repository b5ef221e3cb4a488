#include "benchmarks/rounds.h"

#include <algorithm>
#include <ctime>

namespace npu::bench {

namespace {

constexpr int kRounds = 9;

double milliseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

double median_of(std::vector<Times> rounds, double Times::*clock) {
    std::sort(rounds.begin(), rounds.end(),
              [clock](const Times& a, const Times& b) { return a.*clock < b.*clock; });
    return rounds[rounds.size() / 2].*clock;
}

} // namespace

Times time_of(const std::function<void()>& work) {
    const double wall = milliseconds(CLOCK_MONOTONIC);
    const double cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    work();
    return {milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, milliseconds(CLOCK_MONOTONIC) - wall};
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
