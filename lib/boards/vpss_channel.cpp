#include "boards/vpss_channel.h"

#include <algorithm>
#include <thread>

#include "npu/error.h"

namespace npu::board {

namespace {

using namespace std::chrono_literals;

constexpr auto kSlice = 100ms;
/// A driver may refuse without waiting.
constexpr auto kPauseAfterRefusal = 5ms;
/// A frame that seems older bears a time from another clock, such as a decoder's.
constexpr auto kMaxAge = 10s;

} // namespace

VpssChannel::VpssChannel(Board& board, const Place& place, std::chrono::milliseconds timeout)
    : place_(place), timeout_(timeout), mappings_(std::make_shared<Mappings>(board)) {}

std::shared_ptr<Frame> VpssChannel::take(const std::function<bool()>& cancelled) {
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    Loan loan;
    while (true) {
        if (cancelled())
            return nullptr;
        const Status status = borrow(std::min(kSlice, timeout_), loan);
        if (status == 0)
            break;
        if (static_cast<Fault>(status) != Fault::Empty ||
            std::chrono::steady_clock::now() >= deadline)
            fail(status);
        std::this_thread::sleep_for(kPauseAfterRefusal);
    }

    try {
        const FrameLayout layout = loan.layout();
        layout.span();
        auto frame = std::make_shared<Frame>(layout, mappings_, loan.release);
        frame->is_shared = !is_own_;
        frame->age = loan.age < 0s || loan.age > kMaxAge ? 0s : loan.age;
        return frame;
    } catch (const std::exception&) {
        loan.release();
        throw;
    }
}

std::string VpssChannel::name() const {
    return concat("VPSS group ", place_.group, ", channel ", place_.channel);
}

void VpssChannel::fail_for_buffers(int buffers) const {
    throw Error(Error::Kind::Settings, "The pipeline holds ", frames_held(), " of the camera's ",
                buffers, " buffers, and gave none back for ", timeout_.count(),
                " ms. Raise buffers, or frame-timeout for a slow model.");
}

void VpssChannel::fail(Status status) const {
    const std::string code = concat(" (error 0x", std::hex, static_cast<uint32_t>(status), "). ");
    const std::string hint = concat(" ", place_.status_file, " lists the channels.");
    switch (static_cast<Fault>(status)) {
    case Fault::Empty:
        throw Error(Error::Kind::NotFound, name(), " gave no frame for ", timeout_.count(),
                    " ms. Start the sensor and bind it to the group, and give the channel a ",
                    "u32Depth above 0 and more pool blocks than the ", frames_held(),
                    " that this pipeline holds.", hint);
    case Fault::BadGroup:
    case Fault::BadChannel:
    case Fault::BadParameter:
        throw Error(Error::Kind::Settings, name(), " does not exist on this chip", code,
                    "Set group and channel.", hint);
    case Fault::NotSupported:
        throw Error(Error::Kind::Settings, name(), " lends no frames", code,
                    "Give it a u32Depth above 0.", hint);
    case Fault::Absent:
    case Fault::NotConfigured:
    case Fault::NotPermitted:
    case Fault::NotReady:
    case Fault::NoDevice:
        throw Error(Error::Kind::NotFound, name(), " is not running", code,
                    "Load the SDK's kernel modules, check the access to ", place_.device,
                    ", and start the board's camera program, which sets the channel up.", hint);
    }
    throw Error(Error::Kind::Runtime, name(), " failed", code, "See the system's log.");
}

} // namespace npu::board
