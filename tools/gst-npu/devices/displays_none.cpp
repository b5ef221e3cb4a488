#include "devices/device_nodes.h"
#include "devices/displays.h"

namespace npu::cli {

std::vector<Display> find_displays(bool /*has_desktop*/) {
    std::vector<Display> displays;
    for (const std::string& device : numbered_nodes("/dev/dri/card")) {
        displays.push_back({device});
        displays.back().problem = "gst-npu was built without libdrm, so it cannot look at it. "
                                  "Install libdrm's headers, and build it again.";
    }
    return displays;
}

} // namespace npu::cli
