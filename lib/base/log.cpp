#include "base/log.h"

namespace npu {

std::atomic<const LogSink*> log_sink{nullptr};

} // namespace npu
