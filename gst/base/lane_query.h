#pragma once

#include <gst/gst.h>

#include "infer/dispatcher.h"

// How npupreprocess finds the model of the next npuinfer, across any elements between them.

namespace npu::gst {

/// Nothing if no npuinfer is downstream of `pad`, and an empty pointer if it is stopped.
std::optional<std::weak_ptr<Lane>> query_lane(GstPad* pad);

bool is_lane_query(GstQuery* query);
void answer_lane_query(GstQuery* query, std::weak_ptr<Lane> lane);

} // namespace npu::gst
