#pragma once

#include "preprocess/kernels.h"

namespace npu {

/// Rounds rows of a deep format to bytes, so that the kernels need know no other kind of sample.
class NarrowedRows {
public:
    /// Where a bundle lies in the rows that of() gives.
    static Bundle layout_of(Bundle deep);

    /// Only the columns that `taps` reads are set. Valid until the next call.
    RowPair of(const RowPair& deep, const FormatInfo& format, const Taps& taps);

private:
    std::vector<uint8_t> bytes_;
};

} // namespace npu
