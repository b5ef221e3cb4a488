#include "draw/speed_meter.h"

#include <iomanip>

#include "npu/concat.h"

namespace npu {

namespace {

constexpr std::chrono::seconds kPeriod{1};

template <typename... Parts>
std::string with_one_decimal(const Parts&... parts) {
    return concat(std::fixed, std::setprecision(1), parts...);
}

} // namespace

const std::vector<draw::Note>& SpeedMeter::count(const std::vector<StageReport>& stages,
                                                 Clock::time_point now) {
    stages_.resize(stages.size());
    for (size_t index = 0; index < stages.size(); ++index) {
        const StageReport& report = stages[index];
        Stage& stage = stages_[index];
        stage.name = report.name;
        if (!report.inferred)
            continue;
        ++stage.runs;
        stage.sums[0] += report.preprocess_time;
        stage.sums[1] += report.infer_time;
        stage.sums[2] += report.decode_time;
    }

    ++frames_;
    if (!start_ || now - *start_ >= kPeriod) {
        write_notes(now - start_.value_or(now));
        start_ = now;
        frames_ = 0;
    }
    return notes_;
}

/// The first frame has times to show, but no rates yet.
void SpeedMeter::write_notes(std::chrono::duration<double> period) {
    const auto rate_of = [&](int count) {
        return period.count() > 0 ? with_one_decimal(count / period.count()) : "-";
    };
    notes_ = {{"", rate_of(frames_) + " fps"}};
    names_.resize(stages_.size());
    for (size_t index = 0; index < stages_.size(); ++index) {
        Stage& stage = stages_[index];
        const auto mean = [&](int step) {
            return std::chrono::duration<double, std::milli>(stage.sums[step]).count() / stage.runs;
        };
        if (stage.runs > 0)
            stage.times = with_one_decimal("  ", mean(0), " + ", mean(1), " + ", mean(2), " ms");
        names_[index] = stage.name;
        notes_.push_back({names_[index], rate_of(stage.runs) + "/s" + stage.times});
        stage.runs = 0;
        stage.sums = {};
    }
}

} // namespace npu
