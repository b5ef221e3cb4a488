#include "appliance/watch/figures.h"

namespace npu::appliance {

void Figures::count(const std::vector<StageReport>& reports) {
    ++frames;
    for (const StageReport& report : reports) {
        Stage& stage = stages[report.name];
        if (report.rested) {
            ++stage.rests;
            continue;
        }
        ++(report.inferred ? stage.runs : stage.skips);
        stage.dropped_objects += report.dropped;
        stage.preprocess += report.preprocess_time;
        stage.infer += report.infer_time;
        stage.decode += report.decode_time;
    }
}

void Figures::count_latency(Time latency) {
    for (size_t index = 0; index < kLatencyLimitsMs.size(); ++index)
        latencies[index] += latency <= std::chrono::milliseconds(kLatencyLimitsMs[index]);
    ++latencies.back();
    total_latency += latency;
}

} // namespace npu::appliance
