#include "appliance/common/viewpoint.h"

#include <tuple>

namespace npu::appliance {

std::optional<Viewpoint> choose_viewpoint(const std::vector<Station>& stations) {
    std::optional<Viewpoint> best;
    std::tuple<int, bool, int> best_merit;
    for (size_t index = 0; index < stations.size(); ++index) {
        int zones = 0;
        int passed = 0;
        bool is_drawn_on = false;
        bool reveals = false;
        for (size_t other = 0; other < stations.size(); ++other) {
            GstElement* element = stations[other].element.get();
            const bool is_overlay = app::factory_of(element) == "npuoverlay";
            if (other != index && !leads_to(stations, other, index)) {
                reveals |= is_overlay && !app::string_property(element, "pixelate").empty();
                continue;
            }
            ++passed;
            zones += app::factory_of(element) == "npuzones";
            is_drawn_on |= is_overlay && other != index;
        }
        if (const std::tuple merit{zones, !is_drawn_on, passed};
            !reveals && (!best || merit > best_merit)) {
            best = Viewpoint{index, is_drawn_on};
            best_merit = merit;
        }
    }
    return best;
}

} // namespace npu::appliance
