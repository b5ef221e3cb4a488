// Usage: run-helper SECONDS PROGRAM ARGUMENT...
// Runs a program as the DPU backends run their helpers, and prints its exit status and its log.
// It ends once it has no child left, dead or alive.

#include <cstdio>
#include <thread>

#include <sys/wait.h>

#include "backends/dpu/helper_process.h"

int main(int argc, char** argv) try {
    if (argc < 3)
        return 2;
    const auto [log, status] =
        npu::dpu::run_helper({argv + 2, argv + argc}, std::chrono::seconds(std::stoi(argv[1])));
    std::printf("%s\n%s", status ? std::to_string(WEXITSTATUS(*status)).c_str() : "late",
                log.c_str());
    for (siginfo_t child{}; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
