#pragma once

#include <functional>
#include <memory>

#include "boards/media_stack.h"

namespace npu::camera {

/// A frame on loan from the vendor's pool. It may outlive its channel. It is only to be read: an
/// encoder or a display that is bound to the channel reads the same memory.
struct VpssFrame {
    Image image; ///< Without the margins.
    uint8_t* memory = nullptr;
    size_t memory_size = 0;
    std::chrono::microseconds age{}; ///< When it was taken from the channel.
};

/// An output of the chip's video processor, which another program has set up.
class VpssChannel {
public:
    /// Throws if no vendor's libraries are there.
    VpssChannel(int group, int channel, std::chrono::milliseconds timeout);

    /// Waits for a frame. Null if `cancelled` says so first, which it is asked ten times a second.
    std::shared_ptr<const VpssFrame> take(const std::function<bool()>& cancelled) const;

private:
    struct Source;
    class Loan;

    [[noreturn]] void fail(MediaStack::Status status) const;

    std::shared_ptr<const Source> source_; ///< Each frame on loan has a share.
    std::chrono::milliseconds timeout_;
};

} // namespace npu::camera
