#include "appliance/trial.h"

#include <utility>

namespace npu::appliance {

bool Trial::propose(std::shared_ptr<const Setup> setup, bool is_flowing) {
    if (setup->is_same(new_ ? *new_ : *old_))
        return false;
    const auto before = current();
    new_ = old_ && setup->is_same(*old_) ? nullptr : std::move(setup);
    is_old_ones_turn_ = false;
    has_old_just_worked_ = is_flowing;
    return current() != before;
}

void Trial::change_zones(const std::shared_ptr<const ZoneFile>& file) {
    for (auto* setup : {&new_, &old_}) {
        if (*setup)
            *setup = (*setup)->with_zones(file);
    }
}

Trial::Next Trial::give_up() {
    new_.reset();
    is_old_ones_turn_ = false;
    return Next::OldOne;
}

Trial::Next Trial::note_results() {
    if (is_new_current())
        old_ = std::exchange(new_, nullptr);
    if (!new_)
        return Next::Same;
    if (std::exchange(has_old_just_worked_, true))
        return give_up();
    is_old_ones_turn_ = false;
    return Next::Other;
}

Trial::Next Trial::note_ending(const Ending& ending) {
    if (!is_new_current() || !old_) {
        is_old_ones_turn_ = has_old_just_worked_ = false;
        return Next::Same;
    }
    new_ending_ = ending;
    if (!ending.is_about_source())
        return give_up();
    // The old setup would fare no better, and might show what the new one is to hide.
    if (ending.cause == Ending::Cause::SourceLost && new_->has_same_sources(*old_)) {
        has_old_just_worked_ = false;
        return Next::Same;
    }
    is_old_ones_turn_ = true;
    return Next::Other;
}

} // namespace npu::appliance
