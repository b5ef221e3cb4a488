#include <algorithm>

#include <xf86drm.h>
#include <xf86drmMode.h>

#include "base/handle.h"
#include "devices/device_nodes.h"
#include "devices/displays.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

/// The kernel's names, by DRM_MODE_CONNECTOR_*. Only recent releases of libdrm have them.
constexpr const char* kConnectorTypes[] = {
    "Unknown", "VGA",       "DVI-I", "DVI-D", "DVI-A",     "Composite", "SVIDEO",
    "LVDS",    "Component", "DIN",   "DP",    "HDMI-A",    "HDMI-B",    "TV",
    "eDP",     "Virtual",   "DSI",   "DPI",   "Writeback", "SPI",       "USB"};

Display display_of(Display display, const drmModeConnector& connector) {
    const uint32_t type = connector.connector_type;
    display.connector = concat(kConnectorTypes[type < std::size(kConnectorTypes) ? type : 0], "-",
                               connector.connector_type_id);
    display.connector_id = connector.connector_id;
    if (connector.connection == DRM_MODE_DISCONNECTED || connector.count_modes == 0) {
        display.problem = "Nothing is connected.";
        return display;
    }
    const drmModeModeInfo* first = connector.modes;
    const drmModeModeInfo* end = first + connector.count_modes;
    const auto* preferred = std::find_if(
        first, end, [](const auto& mode) { return mode.type & DRM_MODE_TYPE_PREFERRED; });
    const drmModeModeInfo& mode = preferred != end ? *preferred : *first;
    display.size = {mode.hdisplay, mode.vdisplay};
    display.refresh_hz = mode.vrefresh;
    return display;
}

void add_connectors(const std::string& device, std::vector<Display>& displays) {
    const OpenNode node(device);
    const Handle<drmVersion, drmFreeVersion> version(drmGetVersion(node.descriptor()));
    // A GPU without outputs has no resources.
    const Handle<drmModeRes, drmModeFreeResources> resources(
        drmModeGetResources(node.descriptor()));
    for (int index = 0; version && resources && index < resources->count_connectors; ++index) {
        const Handle<drmModeConnector, drmModeFreeConnector> connector(
            drmModeGetConnector(node.descriptor(), resources->connectors[index]));
        if (connector)
            displays.push_back(display_of({device, version->name}, *connector));
    }
}

} // namespace

std::vector<Display> find_displays() {
    std::vector<Display> displays;
    for (const std::string& device : numbered_nodes("/dev/dri/card")) {
        try {
            add_connectors(device, displays);
        } catch (const Error& error) {
            displays.push_back({device});
            displays.back().problem = error.what();
        }
    }
    return displays;
}

} // namespace npu::cli
