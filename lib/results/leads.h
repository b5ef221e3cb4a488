#pragma once

#include <functional>
#include <map>

#include "npu/results.h"

namespace npu {

/// What boxes alone tell of an object that has yet to reach the tracker.
struct Lead {
    bool is_kept = false;     ///< If not, the tracker will remove it.
    uint64_t course = 0;      ///< The same for as long as boxes seem to follow one object.
    bool is_in_doubt = false; ///< It is new, is back, or could be taken for a neighbour.
    Transform since{};        ///< How far it has moved, if its results are of an earlier frame.
};

/// By the id of each outermost object.
using Leads = std::map<uint64_t, Lead>;

/// It must be given the frames of one stream, in their order.
using FindLeads = std::function<Leads(const Results&, const SourceFrame&)>;

} // namespace npu
