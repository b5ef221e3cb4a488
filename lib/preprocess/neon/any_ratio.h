#pragma once

#include "preprocess/byte_shortcut.h"

namespace npu::neon {

/// Resamples eight results at a time, by looking their samples up in a stretch of each row.
class AnyRatio {
public:
    static constexpr int kResults = 8;

    struct Group {
        std::array<uint8_t, 2 * kResults> picks; ///< The nearer samples, and then the farther ones.
        std::array<int16_t, kResults> weights;   ///< Twice those of the taps.
        int32_t start;                           ///< Of the stretch, which the picks count from.
    };

    using Kernel = void (*)(const std::vector<Group>& groups, const RowPair& rows, int spacing,
                            uint8_t* out);

    /// False if the results lie too far apart, or the row is shorter than a stretch.
    bool prepare(const Taps& taps);
    void run(const Taps& taps, const RowPair& rows, ByteRows& resampled);

private:
    Kernel kernel_ = nullptr;
    std::vector<Group> groups_;
    std::vector<uint8_t> results_;
};

} // namespace npu::neon
