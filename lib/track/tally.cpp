#include "track/tally.h"

#include <algorithm>
#include <utility>

namespace npu {

namespace {

/// More only pile up while a disk is full, and then a larger snapshot could not be stored.
constexpr uint64_t kMaxUnsettled = 256;

bool has_zone(const std::vector<Zone>& zones, const Zone& wanted) {
    return std::any_of(zones.begin(), zones.end(),
                       [&](const Zone& zone) { return is_same_zone(zone, wanted); });
}

} // namespace

Tally::Tally(Snapshot earlier, Store store) : store_(std::move(store)), kept_(std::move(earlier)) {
    log_->record(kept_.unsettled, kept_.scene);
}

void Tally::begin_stream(ZoneFile file, std::chrono::nanoseconds max_age) {
    end_stream();
    const std::lock_guard lock(mutex_);
    counter_.emplace(std::move(file), max_age);
    counter_->count_on_from(kept_.retired);
    counter_->count_on_from(kept_.scene.zones);
}

void Tally::count(Results& results, const FrameStamp& frame) {
    const std::lock_guard lock(mutex_);
    counter_->count(results, frame);
    if (log_->record(results, frame.size) && store_)
        store();
}

void Tally::cut() {
    const std::lock_guard lock(mutex_);
    if (counter_)
        counter_->cut();
}

void Tally::end_stream() {
    const std::lock_guard lock(mutex_);
    if (const auto counter = std::exchange(counter_, std::nullopt))
        take_counts(*counter);
    if (kept_.leaves.empty())
        return;
    for (Zone& zone : kept_.scene.zones)
        zone.out += std::exchange(zone.inside, 0);
    log_->record(std::exchange(kept_.leaves, {}), kept_.scene);
    if (store_)
        store();
}

void Tally::expect_fit(const ZoneFile& file) const {
    const std::lock_guard lock(mutex_);
    if (counter_)
        counter_->with(file);
}

void Tally::change_zones(ZoneFile file) {
    const std::lock_guard lock(mutex_);
    if (!counter_)
        return;
    take_counts(*counter_);
    std::vector<Event> leaves = counter_->change_to(std::move(file));
    for (Zone& zone : kept_.scene.zones) {
        if (!has_zone(counter_->zones(), zone))
            zone.out += std::exchange(zone.inside, 0);
    }
    counter_->count_on_from(kept_.retired);
    take_counts(*counter_);
    log_->record(std::move(leaves), kept_.scene);
    if (store_)
        store();
}

void Tally::settle(uint64_t position) {
    const std::lock_guard lock(mutex_);
    if (position <= settled_)
        return;
    settled_ = position;
    if (store_)
        store();
}

uint64_t Tally::settled() const {
    const std::lock_guard lock(mutex_);
    return settled_;
}

int Tally::count_known(const ZoneFile& file) const {
    const std::lock_guard lock(mutex_);
    return std::count_if(file.rules.begin(), file.rules.end(), [&](const ZoneRule& rule) {
        return has_zone(kept_.scene.zones, rule.zone) || has_zone(kept_.retired, rule.zone);
    });
}

std::vector<Zone> Tally::counts_for(const ZoneFile& file) const {
    const std::lock_guard lock(mutex_);
    const std::vector<Zone> live = counter_ ? counter_->zones() : std::vector<Zone>();
    std::vector<Zone> zones;
    for (const ZoneRule& rule : file.rules) {
        Zone& zone = zones.emplace_back(rule.zone);
        for (const auto* known : {&kept_.retired, &kept_.scene.zones, &live}) {
            for (const Zone& other : *known) {
                if (is_same_zone(other, zone))
                    zone = other;
            }
        }
    }
    return zones;
}

Size Tally::frame_size() const {
    const std::lock_guard lock(mutex_);
    return counter_ && counter_->size().width > 0 ? counter_->size() : kept_.scene.size;
}

void Tally::take_counts(const ZoneCounter& counter) {
    if (counter.size().width == 0)
        return;
    std::vector<Zone> earlier = std::exchange(kept_.retired, {});
    earlier.insert(earlier.end(), kept_.scene.zones.begin(), kept_.scene.zones.end());
    kept_.scene = {counter.size(), counter.zones()};
    kept_.leaves = counter.leaves_owed();
    for (Zone& zone : earlier) {
        if (!has_zone(kept_.scene.zones, zone))
            kept_.retired.push_back(std::move(zone));
    }
}

void Tally::store() {
    if (counter_)
        take_counts(*counter_);
    const uint64_t end = log_->end();
    kept_.unsettled = log_->between(std::max(settled_, end - std::min(end, kMaxUnsettled)), end);
    store_(kept_);
}

} // namespace npu
