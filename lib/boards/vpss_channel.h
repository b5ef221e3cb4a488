#pragma once

#include "boards/board.h"
#include "boards/vendor.h"

namespace npu::board {

/// Takes frames from an output of the chip's video processor, which both vendors make alike.
class VpssChannel : public Camera {
public:
    /// The low byte of a status, on which the vendors agree.
    enum class Fault : uint8_t {
        BadGroup = 1,
        BadChannel = 2,
        BadParameter = 3,
        Absent = 5,
        NotConfigured = 7,
        NotSupported = 8,
        NotPermitted = 9,
        Empty = 14,
        NotReady = 16,
        NoDevice = 255, ///< Sophgo passes on the -1 of ioctl().
    };

    std::shared_ptr<Frame> take(const std::function<bool()>& cancelled) override;

protected:
    struct Place {
        int group;
        int channel;
        const char* device;
        const char* status_file;
    };

    /// What a record says.
    struct Loan {
        std::function<void()> release;
        /// Throws if the CPU cannot read such a frame.
        std::function<FrameLayout()> layout;
        std::chrono::microseconds age;
    };

    VpssChannel(Board& board, const Place& place, std::chrono::milliseconds timeout);

    /// Fills `loan` if the status is 0.
    virtual Status borrow(std::chrono::milliseconds patience, Loan& loan) = 0;
    [[noreturn]] virtual void fail(Status status) const;
    [[noreturn]] void fail_for_buffers(int buffers) const;

    std::string name() const;
    int frames_held() const { return static_cast<int>(mappings_.use_count()) - 1; }

    Place place_;
    std::chrono::milliseconds timeout_;
    bool is_own_ = false;
    std::shared_ptr<Mappings> mappings_; ///< Each frame on loan has a share.
};

} // namespace npu::board
