#pragma once

#include "preprocess/shortcut.h"

namespace npu {

/// For a frame whose bytes are the surface's already, but perhaps for their order and sign.
class RowCopy final : public Shortcut {
public:
    /// Where the three bytes of a frame's pixel go, in their order in the frame.
    using Places = std::array<uint8_t*, 3>;
    using Shuffler = void (*)(const uint8_t* from, size_t pixels, uint8_t flip, const Places& to);

    bool prepare(const Route& route) override;
    void run(const Route& route, const Image& image, std::byte* tensor) override;

private:
    int input_ = 0;                ///< Any that is read, since all share their taps.
    std::array<int, 3> indices_{}; ///< Of each channel, within the frame's pixel.
    uint8_t flip_ = 0;
    Shuffler shuffle_ = nullptr; ///< Null if the order stays.
};

} // namespace npu
