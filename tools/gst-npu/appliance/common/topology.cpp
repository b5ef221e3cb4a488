#include "appliance/common/topology.h"

#include <algorithm>
#include <cstring>

namespace npu::appliance {

namespace {

void trace_back(GstPad* input, const std::vector<Station>& stations, Station& station) {
    const app::Ref<GstPad> output(gst_pad_get_peer(input));
    if (!output)
        return;
    for (size_t index = 0; index < stations.size(); ++index) {
        if (GST_OBJECT_PARENT(output.get()) == GST_OBJECT(stations[index].element.get()))
            return station.feeders.push_back(index);
    }
    for (const auto& earlier : app::pads_linked_inside(output.get())) {
        const auto& known = station.inputs_before;
        if (std::find(known.begin(), known.end(), earlier) != known.end())
            continue;
        station.inputs_before.push_back(app::another_ref(earlier.get()));
        trace_back(earlier.get(), stations, station);
    }
}

} // namespace

std::vector<Station> stations_of(GstElement* pipeline) {
    std::vector<Station> stations;
    for (auto& element : app::elements_in(pipeline)) {
        GstObject* object = GST_OBJECT(element.get());
        app::Ref<GstPad> input(gst_element_get_static_pad(element.get(), "sink"));
        // A board's encoder or display has no part in the results.
        const bool is_hardware =
            std::strstr(gst_element_class_get_metadata(GST_ELEMENT_GET_CLASS(object),
                                                       GST_ELEMENT_METADATA_KLASS),
                        "Hardware");
        if (input && !is_hardware && app::is_ours(object) &&
            !app::is_ours(GST_OBJECT_PARENT(object)))
            stations.push_back({std::move(element), std::move(input)});
    }
    for (Station& station : stations)
        trace_back(station.input.get(), stations, station);
    return stations;
}

bool leads_to(const std::vector<Station>& stations, size_t earlier, size_t later) {
    std::vector<size_t> reached = stations[later].feeders;
    for (size_t next = 0; next < reached.size(); ++next) {
        for (const size_t feeder : stations[reached[next]].feeders) {
            if (std::find(reached.begin(), reached.end(), feeder) == reached.end())
                reached.push_back(feeder);
        }
    }
    return std::find(reached.begin(), reached.end(), earlier) != reached.end();
}

} // namespace npu::appliance
