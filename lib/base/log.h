#pragma once

#include <atomic>

#include "npu/concat.h"

// The library's debug log. It goes nowhere until a program gives it a sink.

namespace npu {

enum class LogLevel {
    Info,  ///< Once for a model.
    Debug, ///< Something waits, or changes.
    Frame, ///< For each picture.
};

struct LogSink {
    bool (*wants)(LogLevel level);
    void (*write)(LogLevel level, const char* file, const char* function, int line,
                  const std::string& text);
};

/// What it points to must last as long as the process. Any thread may call it.
extern std::atomic<const LogSink*> log_sink;

} // namespace npu

/// The parts are evaluated only if the line is wanted.
#define NPU_LOG(level, ...)                                                                        \
    do {                                                                                           \
        const npu::LogSink* sink_now = npu::log_sink.load(std::memory_order_relaxed);              \
        if (sink_now && sink_now->wants(npu::LogLevel::level))                                     \
            sink_now->write(npu::LogLevel::level, __FILE__, __func__, __LINE__,                    \
                            npu::concat(__VA_ARGS__));                                             \
    } while (false)
