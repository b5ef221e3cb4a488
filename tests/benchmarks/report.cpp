#include "benchmarks/report.h"

#include <cstdio>

namespace npu::bench {

namespace {

void begin_line(const std::string& name, double time) {
    std::printf("  %-34s %8.3f ms", name.c_str(), time);
}

void end_line() {
    std::putchar('\n');
    std::fflush(stdout);
}

} // namespace

void Report::print(const std::string& name, double time) {
    begin_line(name, time);
    end_line();
}

void Report::print(const std::string& name, double time, double our_time, double at_least) {
    begin_line(name, time);
    std::printf(" %7.2fx", time / our_time);
    if (at_least > 0)
        std::printf("  target %.2fx: %s", at_least, verdict(time / our_time >= at_least));
    end_line();
}

void Report::print_limited(const std::string& name, double time, double at_most) {
    begin_line(name, time);
    std::printf("           target %g ms: %s", at_most, verdict(time <= at_most));
    end_line();
}

int Report::conclude() const {
    std::printf("\n%d targets missed\n", missed_targets_);
    return missed_targets_ == 0 ? 0 : 1;
}

const char* Report::verdict(bool is_met) {
    missed_targets_ += is_met ? 0 : 1;
    return is_met ? "met" : "MISSED";
}

} // namespace npu::bench
