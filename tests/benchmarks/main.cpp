#include <algorithm>
#include <cstdio>
#include <string_view>

#include <hwy/targets.h>
#include <opencv2/core.hpp>

#include "benchmarks/harness.h"

int main(int argc, char** argv) try {
    if (argc < 2) {
        std::fprintf(stderr, "Usage: %s FRAMES.rgb [GROUP...]\n", argv[0]);
        return 2;
    }
    const std::vector<std::string_view> chosen(argv + 2, argv + argc);

    cv::setNumThreads(0);
    std::printf(
        "CPU time per frame on one thread; the CPU has %s. Ratios are their time over ours.\n\n",
        hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));

    npu::bench::Bench bench(argv[1]);
    for (const auto* group : npu::bench::Group::all()) {
        if (chosen.empty() || std::count(chosen.begin(), chosen.end(), group->name) > 0)
            group->run(bench);
    }
    return bench.report().conclude();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
