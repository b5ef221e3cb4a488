#pragma once

#include <gst/gst.h>

#include "infer/stage.h"

// How npupreprocess finds the model of the next npuinfer, across any elements between them.

namespace npu::gst {

/// Null if nothing downstream of `pad` answers.
std::shared_ptr<const Stage> query_stage(GstPad* pad);

bool is_stage_query(GstQuery* query);
void answer_stage_query(GstQuery* query, std::shared_ptr<const Stage> stage);

} // namespace npu::gst
