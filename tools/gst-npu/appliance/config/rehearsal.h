#pragma once

#include "appliance/common/topology.h"
#include "infer/dispatcher.h"
#include "track/zone_file.h"

namespace npu::appliance {

/// Takes the gst-npu elements out of a pipeline that has not started, and sends blank frames
/// through them, so that they refuse now what they would refuse later. It opens no source, sink or
/// broker.
///
/// `zone_files` are those of the npuzones among the stations, in their order. Returns the model of
/// each of `infers`. An element's error is thrown with its name in front.
std::vector<std::shared_ptr<Dispatcher>>
rehearse(const std::vector<Station>& stations, const app::Elements& infers,
         const std::vector<std::shared_ptr<const ZoneFile>>& zone_files);

} // namespace npu::appliance
