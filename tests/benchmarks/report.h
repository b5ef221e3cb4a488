#pragma once

#include <string>

namespace npu::bench {

/// Prints times in milliseconds, and counts the targets that they miss.
class Report {
public:
    static void print(const std::string& name, double time);
    /// With its ratio to our time. `at_least` is the target for that, if there is one.
    void print(const std::string& name, double time, double our_time, double at_least = 0);
    void print_limited(const std::string& name, double time, double at_most);

    /// Prints the count, and returns the program's exit status.
    int conclude() const;

private:
    const char* verdict(bool is_met);

    int missed_targets_ = 0;
};

} // namespace npu::bench
