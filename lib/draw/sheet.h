#pragma once

#include "base/recycler.h"
#include "draw/canvas.h"
#include "draw/damage.h"

namespace npu::draw {

/// The drawn parts of a sheet. Each pixel is a native-endian word of premultiplied ARGB.
struct Patches {
    struct Patch {
        Rect rect;
        uint8_t* pixels; ///< In `storage`, row after row with no padding.
    };

    std::vector<Patch> all;
    std::shared_ptr<std::vector<uint8_t>> storage;
};

/// A clear surface to draw on instead of the frame, for a sink to lay over the video.
class Sheet {
public:
    static constexpr int kPixelBytes = 4;

    Canvas canvas(Size size);

    /// Cuts out what was drawn, which leaves the sheet clear. The rest of it is never visited.
    Patches cut();

private:
    using Storage = Recycler<std::vector<uint8_t>>;

    Image image_;
    std::vector<uint8_t> pixels_;
    Damage damage_;
    std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
};

} // namespace npu::draw
