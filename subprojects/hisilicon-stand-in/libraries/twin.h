#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "drivers/nnie_types.h"

namespace stand_in {

/// The float network behind one segment, with the preprocessing that the mapper would compile in.
class Twin {
public:
    /// The one that a made-up file has in place of instructions, else the one in the setting TWIN,
    /// else null.
    static std::unique_ptr<Twin> find(std::string_view instructions);

    virtual ~Twin() = default;

    /// Reads the inputs from media memory. Gives the elements of each output in row-major order.
    virtual std::vector<std::vector<float>> run(const Segment& segment, const Blob* inputs) = 0;
};

} // namespace stand_in
