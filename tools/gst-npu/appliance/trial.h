#pragma once

#include "appliance/config/setup.h"
#include "appliance/ending.h"

namespace npu::appliance {

/// Chooses which setup a pipeline plays. A new one is on trial until it gives results.
///
/// A wrong address and an absent camera look alike. So the old setup comes back for good only when
/// it has worked right before and right after the new one did not. Until then they take turns.
class Trial {
public:
    enum class Next {
        Same,   ///< After a pause, if the connection has ended.
        Other,  ///< At once.
        OldOne, ///< The new setup is given up, for the reason in why_given_up().
    };

    explicit Trial(std::shared_ptr<const Setup> first) : new_(std::move(first)) {}

    const std::shared_ptr<const Setup>& current() const { return is_new_current() ? new_ : old_; }
    bool is_proven() const { return !is_new_current(); }
    const Ending& why_given_up() const { return new_ending_; }

    /// Returns whether the current setup has changed.
    bool propose(std::shared_ptr<const Setup> setup, bool is_flowing);
    /// Gives both setups these zones, which need no trial.
    void change_zones(const std::shared_ptr<const ZoneFile>& file);
    /// For the first results of a connection.
    Next note_results();
    Next note_ending(const Ending& ending);

private:
    bool is_new_current() const { return new_ && !is_old_ones_turn_; }
    Next give_up();

    std::shared_ptr<const Setup> new_; ///< Null once it is proven, or given up.
    std::shared_ptr<const Setup> old_; ///< The last that gave results.
    bool is_old_ones_turn_ = false;
    bool has_old_just_worked_ = false;
    Ending new_ending_;
};

} // namespace npu::appliance
