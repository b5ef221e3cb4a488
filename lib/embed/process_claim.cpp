#include "embed/process_claim.h"

#include <atomic>

#include <unistd.h>

#include "npu/error.h"

namespace npu {

namespace {

std::atomic<pid_t> claimant{0};

} // namespace

void claim_process() {
    refuse_after_fork();
    claimant = getpid();
}

bool is_forked() {
    const pid_t process = claimant;
    return process != 0 && process != getpid();
}

void refuse_after_fork() {
    if (is_forked())
        throw Error(Error::Kind::Settings, "This process was forked from one that had started a ",
                    "Pipeline or made a Network, and lacks their threads. Call fork() before ",
                    "that, or exec() after it.");
}

} // namespace npu
