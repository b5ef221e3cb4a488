#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace npu {

/// The latency to announce for a stage: above the recent times, and changed seldom, because each
/// change makes a pipeline's sinks jump. One thread updates it, and any may read it.
class LatencyEstimate {
public:
    using Clock = std::chrono::steady_clock;
    using Duration = Clock::duration;

    Duration announced() const { return announced_; }

    /// True if announced() has changed. It rises at once, and falls after a calm spell.
    bool update(Duration measured, Clock::time_point now) {
        if (measured > announced()) {
            // Delays that come back soon after a fall are usual here.
            if (now < fall_is_in_doubt_until_)
                spell_ = kLongSpell;
            else if (measured > 2 * announced())
                spell_ = kShortSpell;
            begin_spell(now);
            announced_ = with_margin(measured);
            return true;
        }

        longest_ = std::max(longest_, measured);
        if (now - spell_began_ < spell_)
            return false;
        const Duration enough = with_margin(longest_);
        begin_spell(now);
        if (2 * enough > announced())
            return false;
        spell_ = kShortSpell;
        fall_is_in_doubt_until_ = now + kLongSpell;
        announced_ = enough;
        return true;
    }

private:
    static constexpr std::chrono::seconds kShortSpell{2};
    static constexpr std::chrono::seconds kLongSpell{60};
    /// A busy system keeps a thread waiting about this long, however fast the model is.
    static constexpr std::chrono::milliseconds kLeastMargin{5};

    static Duration with_margin(Duration time) {
        return time + std::max<Duration>(time / 2, kLeastMargin);
    }

    void begin_spell(Clock::time_point now) {
        spell_began_ = now;
        longest_ = {};
    }

    std::atomic<Duration> announced_{Duration::zero()};
    Duration spell_ = kShortSpell;
    Clock::time_point spell_began_;
    Duration longest_{}; ///< In this spell.
    Clock::time_point fall_is_in_doubt_until_;
};

} // namespace npu
