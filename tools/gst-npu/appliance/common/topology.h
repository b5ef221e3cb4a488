#pragma once

#include <optional>

#include "app/elements.h"

namespace npu::appliance {

/// A gst-npu element that frames pass through, as the launch line has it.
struct Station {
    app::Ref<GstElement> element;
    app::Ref<GstPad> input;
    /// The stations whose frames come here next, through any other elements.
    std::vector<size_t> feeders{};
    /// The inputs of the other elements on the way from those, or from the sources.
    std::vector<app::Ref<GstPad>> inputs_before{};
};

/// In the same order for each pipeline of one launch line.
std::vector<Station> stations_of(GstElement* pipeline);

/// Whether frames pass `earlier` on their way to `later`.
bool leads_to(const std::vector<Station>& stations, size_t earlier, size_t later);

} // namespace npu::appliance
