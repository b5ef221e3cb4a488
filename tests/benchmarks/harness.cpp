#include "benchmarks/harness.h"

#include <cstdio>
#include <fstream>

#include "benchmarks/rounds.h"
#include "npu/error.h"

namespace npu::bench {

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
    // Each contender is two jobs. The first takes the cache back from the one before, and does not
    // count.
    std::vector<std::function<void()>> jobs;
    const auto add = [&](const std::function<void(int)>& run) {
        jobs.emplace_back([&run] { run(kFrameCount - 1); });
        jobs.emplace_back([&run] {
            for (int frame = 0; frame < kFrameCount; ++frame)
                run(frame);
        });
    };
    add(ours);
    for (const Contender& baseline : baselines)
        add(baseline.run);
    const std::vector<Times> times = time_in_rounds(kFrameCount, jobs);

    std::puts(title.c_str());
    Report::print("gst-npu", times[1].cpu);
    for (size_t i = 0; i < baselines.size(); ++i)
        report_.print(baselines[i].name, times[2 * i + 3].cpu, times[1].cpu, baselines[i].at_least);
}

Group::Group(const char* name, void (*run)(Bench&)) : name(name), run(run) {
    all().push_back(this);
}

std::vector<const Group*>& Group::all() {
    static std::vector<const Group*> groups;
    return groups;
}

} // namespace npu::bench
