#pragma once

#include <algorithm>
#include <cstdint>

namespace npu {

/// Says which frames of a stream are due for inference.
class Pacer {
public:
    /// A sink may be late for reasons of its own, and results must not stop for that.
    static constexpr int kMaxLateFrames = 30;

    /// To be asked once for each frame. `look` is that of its Stillness.
    bool is_due(int interval, bool is_late, uint64_t look) {
        skipped_ = std::min(skipped_ + 1, kNever);
        return skipped_ >= interval + (is_late ? kMaxLateFrames : 0) &&
               (look == 0 || look != inferred_look_);
    }

    void mark_inferred(uint64_t look) {
        skipped_ = 0;
        inferred_look_ = look;
    }

private:
    static constexpr int kNever = INT32_MAX - 1;

    int skipped_ = kNever; ///< Frames since the last that was inferred.
    uint64_t inferred_look_ = 0;
};

} // namespace npu
