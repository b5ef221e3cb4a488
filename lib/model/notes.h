#pragma once

#include "model/description.h"

// What a user should know about how a model is being used. inspect, the other subcommands and the
// elements all tell the same.

namespace npu {

struct Notes {
    /// With a user's changes to the model's pixels. The description's own warnings are not here.
    Notes(const Description& model, const PixelHints& overrides);

    std::vector<std::string> warnings; ///< What looks wrong.
    std::vector<std::string> remarks;  ///< What is unusual, but may well be meant.
    std::string assumptions;           ///< Empty if there are none.

    /// The last two together.
    std::vector<std::string> information() const;
};

} // namespace npu
