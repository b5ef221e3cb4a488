#include "devices/kms_sink.h"

#include <algorithm>

#include "npu/error.h"

namespace npu::cli {

namespace {

Link sink_on(const Display& display, const Plane* plane, const char* flag) {
    Link sink{"kmssink", setting("driver-name", display.driver),
              concat("connector-id=", display.connector_id)};
    // Left alone, kmssink offers the formats of the first plane, which is a Kria's overlay.
    if (plane)
        sink.push_back(concat("plane-id=", plane->id));
    if (flag)
        sink.push_back(concat(flag, "=true"));
    return sink;
}

} // namespace

bool is_zynq(const Display& display) {
    return display.driver == "xlnx" || display.driver == "zynqmp-dpsub";
}

std::optional<Link> direct_kms_sink(const Display& display, std::string_view format,
                                    const Size& size, bool has_fullscreen_overlay) {
    const bool is_a_mode = std::count(display.modes.begin(), display.modes.end(), size) > 0;
    const bool fits = size.width <= display.current.width && size.height <= display.current.height;
    std::optional<Link> on_overlay;
    for (const Plane& plane : display.planes) {
        if (std::count(plane.formats.begin(), plane.formats.end(), format) == 0)
            continue;
        if (plane.is_primary) {
            if (is_a_mode)
                return sink_on(display, &plane, "force-modesetting");
        } else if (on_overlay) {
            continue;
        } else if (is_zynq(display)) {
            // Its overlay must have the mode's size, and lies under an opaque primary plane. That
            // property sets the mode and clears the primary plane's alpha.
            if (is_a_mode && has_fullscreen_overlay)
                on_overlay = sink_on(display, &plane, "fullscreen-overlay");
        } else if (fits && !plane.is_below_primary) {
            on_overlay = sink_on(display, &plane, nullptr);
        }
    }
    return on_overlay;
}

std::vector<Link> converting_kms_sink(const Display& display) {
    const auto primary = std::find_if(display.planes.begin(), display.planes.end(),
                                      [](const Plane& plane) { return plane.is_primary; });
    // Many controllers cannot scale, and show only a picture of the mode's own size.
    return {Link{"videoscale"},
            Link{with_size("video/x-raw", display.size) + ",pixel-aspect-ratio=1/1"},
            Link{"videoconvert"},
            sink_on(display, primary == display.planes.end() ? nullptr : &*primary,
                    "force-modesetting")};
}

} // namespace npu::cli
