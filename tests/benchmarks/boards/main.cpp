// Usage: npu-count [--alone] [PART OF A TITLE...]
// Does one frame's work of each kind between marks, for an emulator to count its instructions.

#include <algorithm>
#include <cstdio>
#include <vector>

#include <sys/syscall.h>
#include <unistd.h>

#include "benchmarks/boards/cases.h"
#include "benchmarks/boards/marks.h"

namespace npu::bench {

namespace {

std::vector<std::string> wanted_titles;
bool is_alone = false;

} // namespace

bool is_wanted(const std::string& title) {
    return wanted_titles.empty() ||
           std::any_of(wanted_titles.begin(), wanted_titles.end(),
                       [&](const std::string& part) { return title.find(part) != title.npos; });
}

bool wants_baselines() {
    return !is_alone;
}

void count(const std::string& title, const char* contender, const std::function<void()>& work) {
    work();
    syscall(SYS_getpid, kMark, 1L);
    work();
    syscall(SYS_getpid, kMark, 0L);
    std::printf("%s\t%s\n", title.c_str(), contender);
}

} // namespace npu::bench

int main(int count, char** words) try {
    using namespace npu::bench;
    is_alone = count > 1 && std::string_view(words[1]) == "--alone";
    wanted_titles.assign(words + (is_alone ? 2 : 1), words + count);
    count_preprocessing();
    count_results();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
