#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "npu/image.h"

namespace npu::board {

class Board;

/// Stored pixels that are not part of the picture.
struct Margins {
    int16_t top;
    int16_t bottom;
    int16_t left;
    int16_t right;
};

/// Where a frame lies in a board's memory, in the same terms for every vendor.
struct FrameLayout {
    PixelFormat format;
    Colorimetry colorimetry;
    Size stored;
    Margins margins;
    std::array<uint64_t, 3> addresses; ///< Physical.
    std::array<uint32_t, 3> strides;

    Rect picture() const;
    /// From the first plane's start to the end of the last. Throws unless the picture lies within.
    uint32_t span() const;
    /// Where a plane of the picture starts, from the frame's first byte.
    size_t offset_of(int plane) const;
};

/// Keeps a pool's blocks mapped from frame to frame, since each new mapping costs a fault a page.
class Mappings {
public:
    explicit Mappings(Board& board) : board_(board) {}

    Board& board() const { return board_; }
    /// The block as it is in memory now. Null if it cannot be mapped.
    std::shared_ptr<uint8_t> refresh(uint64_t physical, uint32_t size);

private:
    Board& board_;
    std::mutex mutex_;
    std::map<std::pair<uint64_t, uint32_t>, std::shared_ptr<uint8_t>> blocks_;
};

/// A frame in a board's memory, which its hardware reads in place. The CPU's cache learns of it
/// only when the CPU asks for the pixels.
class Frame {
public:
    /// `release` gives the block back.
    Frame(const FrameLayout& layout, std::shared_ptr<Mappings> mappings,
          std::function<void()> release);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame();

    const FrameLayout& layout() const { return layout_; }
    Board& board() const { return mappings_->board(); }

    /// For a user who knows the colours better than the driver. Only before the frame is passed on.
    void overrule(const Colorimetry& colors) { layout_.colorimetry = colors; }

    /// The frame's first byte. Throws if the CPU may not see it.
    uint8_t* bytes() const;
    /// Without the margins.
    Image image() const;
    /// Lets the hardware see what the CPU has written.
    void flush() const;

    /// Another program's encoder or display may read it too, so it is not to be written.
    bool is_shared = false;
    std::chrono::microseconds age{}; ///< When it was taken from the camera.

private:
    FrameLayout layout_;
    std::shared_ptr<Mappings> mappings_;
    std::function<void()> release_;
    mutable std::mutex mutex_;
    mutable std::shared_ptr<uint8_t> bytes_;
};

} // namespace npu::board
