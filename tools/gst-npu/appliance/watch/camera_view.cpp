#include "appliance/watch/camera_view.h"

#include <algorithm>

namespace npu::appliance {

std::vector<Zone> CameraView::counted_zones() const {
    std::unique_lock lock(mutex_);
    const std::vector<Counter> counters = facts_.counters;
    lock.unlock();

    std::vector<Zone> zones;
    for (const auto& [file, tally] : counters) {
        for (Zone& zone : tally->counts_for(*file)) {
            if (zone.kind != Zone::Kind::Ignored &&
                std::none_of(zones.begin(), zones.end(),
                             [&](const Zone& other) { return other.name == zone.name; }))
                zones.push_back(std::move(zone));
        }
    }
    return zones;
}

} // namespace npu::appliance
