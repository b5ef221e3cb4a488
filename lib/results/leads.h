#pragma once

#include <functional>
#include <map>

#include "npu/results.h"

namespace npu {

/// What boxes alone tell of an object that has yet to reach the tracker.
struct Lead {
    uint64_t course = 0;      ///< The same for as long as boxes seem to follow one object.
    bool is_in_doubt = false; ///< It is new, is back, or could be taken for a neighbour.
    Box box;                  ///< Where it is in this frame, even if its results are late.
};

/// By the id of the object. One that the tracker will remove has none.
using Leads = std::map<uint64_t, Lead>;

/// It must be given the frames of one stream, in their order.
using FindLeads = std::function<Leads(const Results&, const SourceFrame&)>;

} // namespace npu
