#pragma once

#include "decoders/common/suppressor.h"
#include "npu/decoder.h"

namespace npu {

inline bool is_wanted(int class_id, const DecodeOptions& options) {
    return options.classes.empty() ||
           std::binary_search(options.classes.begin(), options.classes.end(), class_id);
}

/// Applies the DecodeOptions to the objects of a decoder that only lists them.
class Selector {
public:
    /// They end up best first, and clipped to `picture`.
    void select(Results& results, const Rect& picture, const DecodeOptions& options);

private:
    Suppressor suppressor_;
};

} // namespace npu
