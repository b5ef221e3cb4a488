#pragma once

// What a thread that works for a player may wait for.

namespace npu::app {

class Player;

/// The player that cannot end while this thread waits. Null on a program's own threads.
const Player* served();
void serve(const Player* player);

/// Lasts while this thread runs one of a program's callbacks.
class CallbackScope {
public:
    explicit CallbackScope(const Player& player);
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope();

private:
    const Player* before_;
};

/// Lasts while this thread waits for a player to end.
class WaitForEnd {
public:
    explicit WaitForEnd(const Player& awaited);
    WaitForEnd(const WaitForEnd&) = delete;
    WaitForEnd& operator=(const WaitForEnd&) = delete;
    ~WaitForEnd();

    /// Whether that end needs this thread, perhaps by way of other players' waiting threads.
    bool would_deadlock() const { return would_deadlock_; }

private:
    const Player* waiting_;
    const Player* awaited_;
    bool would_deadlock_ = false;
};

/// Whether a callback has called exit(), which is destroying the program's static objects.
bool is_exiting();
/// Never returns if is_exiting(), so that this thread cannot end the process in another way.
void yield_to_exit();

} // namespace npu::app
