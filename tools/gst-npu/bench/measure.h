#pragma once

#include <functional>

#include "base/handles.h"
#include "bench/timing.h"
#include "infer/stage.h"

namespace npu::cli {

struct Measurement {
    int requests = 1;
    size_t frames = 0;
    Seconds wall_time{};
    Seconds cpu_time{};  ///< Of the whole process.
    Seconds busy_time{}; ///< See Occupancy.
    Latencies latencies;

    /// Summed over the frames. Only the chain has them.
    Seconds preprocess_time{};
    Seconds infer_time{};
    Seconds decode_time{};
};

struct Schedule {
    Seconds duration;
    /// Told on the caller's thread how much of it has passed, from 0 to 1.
    std::function<void(double)> tick;
};

/// Keeps `requests` requests running on full batches of zeros, each on a thread.
Measurement measure_model(Model& model, int requests, const Schedule& schedule);

/// Sends copies of `frame` through the elements, and keeps one batch more inside than can run.
/// The elements load the model by `settings`.
Measurement measure_chain(const StageSettings& settings, int batch, const char* decoder,
                          GstSample* frame, const Schedule& schedule);

} // namespace npu::cli
