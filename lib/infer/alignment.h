#pragma once

#include "infer/job.h"

namespace npu {

/// Where the corners of the model's input lie in the stored frame, if the model wants its objects
/// straightened and this one has the points for that.
std::optional<Quad> alignment_for(const Description& model, const Region& region,
                                  const Picture& picture);

} // namespace npu
