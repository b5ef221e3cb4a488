#include <algorithm>
#include <cerrno>
#include <optional>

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
    for (const drmModeModeInfo* each = first; each != end; ++each) {
        const Size size{each->hdisplay, each->vdisplay};
        if (!(each->flags & DRM_MODE_FLAG_INTERLACE) &&
            std::count(display.modes.begin(), display.modes.end(), size) == 0)
            display.modes.push_back(size);
    }
    return display;
}

/// The index of the CRTC that kmssink takes: the connector's present one, or its first possible.
std::optional<int> crtc_for(int card, const drmModeRes& resources,
                            const drmModeConnector& connector) {
    uint32_t possible = 0;
    for (int index = 0; index < connector.count_encoders; ++index) {
        const Handle<drmModeEncoder, drmModeFreeEncoder> encoder(
            drmModeGetEncoder(card, connector.encoders[index]));
        if (!encoder)
            continue;
        possible |= encoder->possible_crtcs;
        for (int crtc = 0; crtc < resources.count_crtcs; ++crtc) {
            if (encoder->encoder_id == connector.encoder_id &&
                encoder->crtc_id == resources.crtcs[crtc])
                return crtc;
        }
    }
    for (int crtc = 0; crtc < resources.count_crtcs; ++crtc) {
        if (possible >> crtc & 1)
            return crtc;
    }
    return std::nullopt;
}

std::optional<uint64_t> property_of(int card, uint32_t plane, std::string_view name) {
    const Handle<drmModeObjectProperties, drmModeFreeObjectProperties> all(
        drmModeObjectGetProperties(card, plane, DRM_MODE_OBJECT_PLANE));
    for (uint32_t index = 0; all && index < all->count_props; ++index) {
        const Handle<drmModePropertyRes, drmModeFreeProperty> property(
            drmModeGetProperty(card, all->props[index]));
        if (property && name == property->name)
            return all->prop_values[index];
    }
    return std::nullopt;
}

/// Without the cursor's.
std::vector<Plane> planes_of(int card, int crtc) {
    std::vector<Plane> planes;
    std::optional<uint64_t> primary_height;
    const Handle<drmModePlaneRes, drmModeFreePlaneResources> all(drmModeGetPlaneResources(card));
    for (uint32_t index = 0; all && index < all->count_planes; ++index) {
        const uint32_t id = all->planes[index];
        const Handle<drmModePlane, drmModeFreePlane> plane(drmModeGetPlane(card, id));
        const auto type = property_of(card, id, "type");
        if (!plane || !(plane->possible_crtcs >> crtc & 1) || type == DRM_PLANE_TYPE_CURSOR)
            continue;
        planes.push_back({id, type == DRM_PLANE_TYPE_PRIMARY});
        std::transform(plane->formats, plane->formats + plane->count_formats,
                       std::back_inserter(planes.back().formats), fourcc_of);
        if (planes.back().is_primary)
            primary_height = property_of(card, id, "zpos");
    }
    for (Plane& plane : planes) {
        const auto height = property_of(card, plane.id, "zpos");
        plane.is_below_primary = height && height < primary_height;
    }
    return planes;
}

void add_planes(int card, const drmModeRes& resources, const drmModeConnector& connector,
                Display& display) {
    const auto index = crtc_for(card, resources, connector);
    if (!index)
        return;
    display.planes = planes_of(card, *index);
    const Handle<drmModeCrtc, drmModeFreeCrtc> crtc(drmModeGetCrtc(card, resources.crtcs[*index]));
    if (crtc && crtc->mode_valid)
        display.current = {crtc->mode.hdisplay, crtc->mode.vdisplay};
}

/// Whoever opens a card first is its master, and only the master may make this call.
bool is_held_by_another(int card) {
    return drmAuthMagic(card, 0) == -EACCES;
}

void add_connectors(const std::string& device, bool has_desktop, std::vector<Display>& displays) {
    const OpenNode node(device);
    // Without it, the kernel lists only overlay planes.
    drmSetClientCap(node.descriptor(), DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
    const Handle<drmVersion, drmFreeVersion> version(drmGetVersion(node.descriptor()));
    // A GPU without outputs has no resources.
    const Handle<drmModeRes, drmModeFreeResources> resources(
        drmModeGetResources(node.descriptor()));
    for (int index = 0; version && resources && index < resources->count_connectors; ++index) {
        const Handle<drmModeConnector, drmModeFreeConnector> connector(
            drmModeGetConnector(node.descriptor(), resources->connectors[index]));
        if (!connector)
            continue;
        Display& display = displays.emplace_back(display_of({device, version->name}, *connector));
        if (!display.problem.empty())
            continue;
        add_planes(node.descriptor(), *resources, *connector, display);
        if (!has_desktop && is_held_by_another(node.descriptor()))
            display.problem =
                concat("Another program holds it. Stop that: \"fuser -v ", device, "\" names it, ",
                       "and \"systemctl isolate multi-user.target\" ends a desktop.");
    }
}

} // namespace

std::vector<Display> find_displays(bool has_desktop) {
    std::vector<Display> displays;
    for (const std::string& device : numbered_nodes("/dev/dri/card")) {
        try {
            add_connectors(device, has_desktop, displays);
        } catch (const Error& error) {
            displays.push_back({device});
            displays.back().problem = error.what();
        }
    }
    return displays;
}

} // namespace npu::cli
