#include "boards/vpss.h"

#include <algorithm>
#include <thread>

#include "npu/error.h"

namespace npu::camera {

namespace {

using namespace std::chrono_literals;

constexpr auto kSlice = 100ms;
/// A driver may refuse without waiting, as Sophgo's does for a channel without a queue.
constexpr auto kPauseAfterRefusal = 5ms;
/// A frame that seems older bears a time from another clock, such as a decoder's.
constexpr auto kMaxAge = 10s;
constexpr uint64_t kMaxFrameBytes = 1 << 30;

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

MediaStack open_stack() {
    std::string failures;
    for (const auto open : {open_sophgo, open_hisilicon}) {
        try {
            return open();
        } catch (const Error& error) {
            failures += concat(" ", error.what());
        }
    }
    throw Error(Error::Kind::NotFound,
                "Neither Sophgo's nor HiSilicon's camera libraries are here.", failures);
}

Rect picture_in(const FrameLayout& layout) {
    const Margins& margins = layout.margins;
    return {margins.left, margins.top, layout.stored.width - margins.left - margins.right,
            layout.stored.height - margins.top - margins.bottom};
}

/// From the first plane's start to the end of the last. Throws unless the picture lies within.
uint32_t span_of(const FrameLayout& layout) {
    const Size& stored = layout.stored;
    const Rect picture = picture_in(layout);
    bool sound =
        !picture.empty() && intersect(picture, {0, 0, stored.width, stored.height}) == picture;
    uint64_t span = 0;
    for (const Component& component : info_of(layout.format).components) {
        const uint64_t offset = layout.addresses[component.plane] - layout.addresses[0];
        const uint64_t stride = layout.strides[component.plane];
        const uint64_t last_column = (stored.width - 1) >> component.shift_x;
        const uint64_t last_row = (stored.height - 1) >> component.shift_y;
        sound &=
            offset < kMaxFrameBytes && component.offset + last_column * component.step < stride;
        span = std::max(span, offset + (last_row + 1) * stride);
    }
    if (!sound || span > kMaxFrameBytes)
        throw Error(Error::Kind::Runtime, "A VPSS frame of ", stored, " with a stride of ",
                    layout.strides[0], " makes no sense. The board's SDK is probably not one of ",
                    "those that npuvpsssrc fits.");
    return span;
}

Image image_at(uint8_t* memory, const FrameLayout& layout) {
    const Rect picture = picture_in(layout);
    Image image{layout.format, picture.size(), {}, layout.colorimetry};
    for (const Component& component : info_of(layout.format).components) {
        const ptrdiff_t stride = layout.strides[component.plane];
        uint8_t* plane = memory + (layout.addresses[component.plane] - layout.addresses[0]);
        image.planes[component.plane] = {plane + (picture.y >> component.shift_y) * stride +
                                             (picture.x >> component.shift_x) * component.step,
                                         stride};
    }
    return image;
}

} // namespace

struct VpssChannel::Source {
    MediaStack stack;
    int group;
    int channel;
};

class VpssChannel::Loan : public VpssFrame {
public:
    explicit Loan(std::shared_ptr<const Source> source) : source_(std::move(source)) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    ~Loan() {
        if (memory)
            source_->stack.unmap(memory, memory_size);
        if (borrowed_)
            source_->stack.release_frame(source_->group, source_->channel, &record_);
    }

    MediaStack::Status borrow(std::chrono::milliseconds patience) {
        const auto status =
            source_->stack.get_frame(source_->group, source_->channel, &record_, patience.count());
        borrowed_ = status == 0;
        return status;
    }

    void map() {
        const MediaStack& stack = source_->stack;
        const FrameLayout layout = stack.describe(record_);
        memory_size = span_of(layout);
        memory = static_cast<uint8_t*>(stack.map_cached(layout.addresses[0], memory_size));
        // The CPU's cache may still hold the last frame that had this block.
        if (!memory || stack.invalidate(layout.addresses[0], memory, memory_size) != 0)
            throw Error(Error::Kind::NotFound, "Cannot map a VPSS frame. The vendor's library ",
                        "needs access to physical memory, so run as root.");
        image = image_at(memory, layout);

        uint64_t now = 0;
        stack.now(&now);
        age = std::chrono::microseconds(now) - layout.taken_at;
        if (age < 0s || age > kMaxAge)
            age = 0s;
    }

private:
    std::shared_ptr<const Source> source_;
    FrameRecord record_;
    bool borrowed_ = false;
};

VpssChannel::VpssChannel(int group, int channel, std::chrono::milliseconds timeout)
    : source_(std::make_shared<Source>(Source{open_stack(), group, channel})), timeout_(timeout) {}

std::shared_ptr<const VpssFrame> VpssChannel::take(const std::function<bool()>& cancelled) const {
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    const auto loan = std::make_shared<Loan>(source_);
    while (!cancelled()) {
        const auto status = loan->borrow(std::min(kSlice, timeout_));
        if (status == 0) {
            loan->map();
            return loan;
        }
        if (static_cast<Fault>(status) != Fault::Empty ||
            std::chrono::steady_clock::now() >= deadline)
            fail(status);
        std::this_thread::sleep_for(kPauseAfterRefusal);
    }
    return nullptr;
}

void VpssChannel::fail(MediaStack::Status status) const {
    const MediaStack& stack = source_->stack;
    const std::string name = concat("VPSS group ", source_->group, ", channel ", source_->channel);
    const std::string code = concat(" (error 0x", std::hex, static_cast<uint32_t>(status), "). ");
    const std::string hint = concat(" ", stack.status_file, " lists the channels.");
    switch (static_cast<Fault>(status)) {
    case Fault::Empty:
        // This channel and the attempt that failed have a share too.
        throw Error(Error::Kind::NotFound, name, " gave no frame for ", timeout_.count(),
                    " ms. Start the sensor and bind it to the group, and give the channel a ",
                    "u32Depth above 0 and more pool blocks than the ", source_.use_count() - 2,
                    " that this pipeline holds.", hint);
    case Fault::BadGroup:
    case Fault::BadChannel:
    case Fault::BadParameter:
        throw Error(Error::Kind::Settings, name, " does not exist on this chip", code,
                    "Set group and channel.", hint);
    case Fault::NotSupported:
        throw Error(Error::Kind::Settings, name, " lends no frames", code,
                    "Give it a u32Depth above 0.", hint);
    case Fault::Absent:
    case Fault::NotConfigured:
    case Fault::NotPermitted:
    case Fault::NotReady:
    case Fault::NoDevice:
        throw Error(Error::Kind::NotFound, name, " is not running", code,
                    "Load the SDK's kernel modules, check the access to ", stack.device,
                    ", and start the board's camera program, which sets the channel up.", hint);
    }
    throw Error(Error::Kind::Runtime, name, " failed", code, "See the system's log.");
}

} // namespace npu::camera
