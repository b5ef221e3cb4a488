#include "app/callback_thread.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include <unistd.h>

namespace npu::app {

namespace {

std::atomic<bool> has_exit_begun{false};
thread_local const Player* served_player = nullptr;
thread_local bool has_called_exit = false;
thread_local int open_callbacks = 0;

/// exit() destroys its caller's thread-local objects before the static ones, and unwinds no scope.
struct ExitWatch {
    ~ExitWatch() {
        if (open_callbacks > 0)
            has_exit_begun = has_called_exit = true;
    }
};

struct Waits {
    using Wait = std::pair<const Player*, const Player*>; ///< The first waits for the second.

    /// Never destroyed, for static pipelines wait in their destructors.
    static Waits& of_process() {
        static auto* const waits = new Waits();
        return *waits;
    }

    bool leads(const Player* from, const Player* to) const {
        return from == to || std::any_of(all.begin(), all.end(), [&](const Wait& wait) {
                   return wait.first == from && leads(wait.second, to);
               });
    }

    std::mutex mutex;
    std::vector<Wait> all; ///< With no cycle.
};

} // namespace

const Player* served() {
    return served_player;
}

void serve(const Player* player) {
    served_player = player;
}

CallbackScope::CallbackScope(const Player& player)
    : before_(std::exchange(served_player, &player)) {
    thread_local const ExitWatch watch;
    ++open_callbacks;
}

CallbackScope::~CallbackScope() {
    --open_callbacks;
    served_player = before_;
}

WaitForEnd::WaitForEnd(const Player& awaited) : waiting_(served_player), awaited_(&awaited) {
    if (!waiting_)
        return;
    Waits& waits = Waits::of_process();
    const std::lock_guard lock(waits.mutex);
    would_deadlock_ = waits.leads(awaited_, waiting_);
    if (!would_deadlock_)
        waits.all.emplace_back(waiting_, awaited_);
}

WaitForEnd::~WaitForEnd() {
    if (!waiting_ || would_deadlock_)
        return;
    Waits& waits = Waits::of_process();
    const std::lock_guard lock(waits.mutex);
    waits.all.erase(std::find(waits.all.begin(), waits.all.end(), Waits::Wait(waiting_, awaited_)));
}

bool is_exiting() {
    return has_exit_begun;
}

void yield_to_exit() {
    while (has_exit_begun && !has_called_exit)
        pause();
}

} // namespace npu::app
