#include "devices/machine.h"

#include <gst/gst.h>

#include "base/file.h"
#include "base/handles.h"
#include "boards/board.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

gst::Ref<GstElementFactory> find_factory(const std::string& name) {
    gst_init(nullptr, nullptr);
    return gst::Ref<GstElementFactory>(gst_element_factory_find(name.c_str()));
}

bool kmssink_has(const char* property) {
    const auto factory = find_factory("kmssink");
    GstElement* made = factory ? gst_element_factory_create(factory.get(), nullptr) : nullptr;
    const gst::Ref<GstElement> sink(made ? GST_ELEMENT(gst_object_ref_sink(made)) : nullptr);
    return sink && g_object_class_find_property(G_OBJECT_GET_CLASS(sink.get()), property);
}

/// Only opening a board's display tells whether it has one.
void add_boards_display(Machine& machine) {
    Display display{kBoardDisplay};
    try {
        board::Board& board = board::find_board();
        display.driver = board.name();
        board.open_display();
        machine.has_vpss = true;
    } catch (const Error& error) {
        display.problem = error.what();
    }
    if (machine.has_vpss || !display.driver.empty())
        machine.displays.push_back(display);
}

} // namespace

Machine look_around() {
    const auto is_set = [](const char* name) { return g_getenv(name) && *g_getenv(name); };
    Machine machine;
    machine.has_desktop = is_set("WAYLAND_DISPLAY") || is_set("DISPLAY");
    machine.cameras = find_cameras();
    machine.displays = find_displays(machine.has_desktop);
    machine.has_fullscreen_overlay = !machine.displays.empty() && kmssink_has("fullscreen-overlay");
    // The encoder is there only with firmware that has it, and the element always.
    machine.has_vcu = file_exists("/dev/allegroIP") && find_factory("omxh264enc");
    machine.has_vpss = file_exists("/dev/cvi-vpss") || file_exists("/dev/vpss");
    if (!machine.has_desktop)
        add_boards_display(machine);
    return machine;
}

std::vector<std::string> missing_elements(const std::vector<Link>& line) {
    std::vector<std::string> sentences;
    for (const Link& link : line) {
        const std::string& name = link[0];
        if (name.find('/') != std::string::npos || find_factory(name))
            continue;
        const bool is_in_bad = name == "kmssink" || name == "h264parse" || name == "mpegtsmux";
        sentences.push_back(concat(
            "The launch line needs the element ", name, ", which GStreamer does not find. Install ",
            is_in_bad ? "gstreamer1.0-plugins-bad" : "its plugin", ", or set GST_PLUGIN_PATH."));
    }
    return sentences;
}

} // namespace npu::cli
