#include "boards/sophgo/camera.h"

#include "boards/sophgo/frames.h"
#include "boards/sophgo/group.h"
#include "boards/sophgo/leftovers.h"
#include "boards/sophgo/sensor.h"
#include "preprocess/placement.h"

namespace npu::board::sophgo {

namespace {

using namespace std::chrono_literals;

/// For a channel that something other than the sensor feeds.
constexpr auto kGlance = 200ms;

class Channel : public VpssChannel {
public:
    Channel(Board& board, int group, int channel, std::chrono::milliseconds timeout)
        : VpssChannel(board, {group, channel, "/dev/cvi-vpss", "/proc/cvitek/vpss"}, timeout) {}

    /// Takes a frame only to see whether there is one.
    Status glance() {
        Loan loan;
        const Status status = borrow(kGlance, loan);
        if (status == 0)
            loan.release();
        return status;
    }

protected:
    Status borrow(std::chrono::milliseconds patience, Loan& loan) override {
        Record record = marked_record();
        const Status status =
            media().get_frame(place_.group, place_.channel, &record, patience.count());
        if (status != 0)
            return status;
        auto frame = record.as<abi::VideoFrame>();
        // The driver would follow it, if it no longer knew the address.
        frame.kernel_pointer = 0;
        const auto note = std::make_shared<Note>(
            is_own_ ? Note() : Note({Possession::Kind::Loan, {frame.addresses[0]}}));
        uint64_t now = 0;
        media().now(&now);
        loan = {[place = place_, frame, note, lender = lender_] {
                    note->strike();
                    media().release_frame(place.group, place.channel, &frame);
                },
                [record] {
                    expect_size(record, sizeof(abi::VideoFrame), "VIDEO_FRAME_INFO_S");
                    return layout_of(record.as<abi::VideoFrame>());
                },
                std::chrono::microseconds(now - frame.microseconds)};
        return 0;
    }

    std::shared_ptr<void> lender_; ///< Keeps the blocks valid.
};

class ForeignChannel : public Channel {
public:
    using Channel::Channel;

    std::shared_ptr<Frame> take(const std::function<bool()>& cancelled) override {
        // Not before a frame has come: a program that joins after us cannot set up its pools.
        if (!lender_ && Channel::take(cancelled))
            lender_ = join_pools();
        return lender_ ? Channel::take(cancelled) : nullptr;
    }
};

class SensorChannel : public Channel {
public:
    SensorChannel(Board& board, const CameraSettings& settings, const LedgerLock& lock)
        : Channel(board, -1, -1, settings.timeout), buffers_(settings.buffers),
          patience_(settings.timeout), sensor_(settings, lock) {
        is_own_ = true;
    }

    std::optional<VideoMode> sensor_mode() const override {
        const SensorModel& model = sensor_.config().model;
        return VideoMode{PixelFormat::NV21, model.size, model.rate, 1, kColors};
    }

    void set_mode(const VideoMode& mode) override {
        const SensorModel& model = sensor_.config().model;
        const Rect whole{0, 0, model.size.width, model.size.height};
        // Pixels stay square, so another shape shows the middle of the picture.
        const Rect shown = place(whole, 1, mode.size, ResizeMode::Crop).source;
        if (shown.width > Group::kMostZoom * mode.size.width)
            throw Error(Error::Kind::Settings, "The VPSS cannot shrink ", model.size, " to ",
                        mode.size, ". Use a larger size.");
        group_.reset();
        mappings_ = std::make_shared<Mappings>(mappings_->board());
        lender_.reset();
        const auto pool =
            std::make_shared<Pool>(block_size_of(mode), buffers_, "the camera's frames");

        abi::Channel channel;
        channel.size = mode.size;
        channel.format = number_of(mode.format).value();
        timeout_ = patience_;
        if (mode.frames < int64_t{model.rate} * mode.seconds) {
            timeout_ += std::chrono::milliseconds(int64_t{1000} * mode.seconds / mode.frames);
            // The driver multiplies these, so they stay small.
            constexpr int kSteps = 100;
            channel.rate = {
                model.rate * kSteps,
                std::max(1, static_cast<int>(int64_t{mode.frames} * kSteps / mode.seconds))};
        }
        group_.emplace(Group::Source::Sensor, abi::kNv21, model.size, channel, pool->id());
        lender_ = pool;
        if (!(shown == whole))
            group_->set_crop(shown);
        place_.group = group_->number();
        place_.channel = group_->channel();
    }

    ~SensorChannel() override {
        group_.reset();
        mappings_.reset();
    }

private:
    [[noreturn]] void fail(Status status) const override {
        if (static_cast<Fault>(status) != Fault::Empty)
            Channel::fail(status);
        if (frames_held() >= buffers_ - 1)
            fail_for_buffers(buffers_);
        const SensorConfig& config = sensor_.config();
        throw Error(Error::Kind::NotFound, "The sensor ", config.name, " gave no frame for ",
                    timeout_.count(),
                    " ms. Check the camera's cable, and lane_id, pn_swap and mclk in ", config.path,
                    ". /proc/mipi-rx counts the errors on the lanes.");
    }

    int buffers_;
    std::chrono::milliseconds patience_;
    Sensor sensor_;
    std::optional<Group> group_;
};

} // namespace

std::unique_ptr<Camera> open_camera(Board& board, const CameraSettings& settings) {
    const LedgerLock lock;
    clear_leftovers(lock);
    auto foreign = std::make_unique<ForeignChannel>(
        board, std::max(settings.group, 0), std::max(settings.channel, 0), settings.timeout);
    if (settings.group >= 0 || settings.channel >= 0)
        return foreign;

    const Status status = foreign->glance();
    const auto fault = static_cast<VpssChannel::Fault>(status);
    if (status == 0 || fault == VpssChannel::Fault::NoDevice)
        return foreign;
    if (!Sensor::is_in_use())
        return std::make_unique<SensorChannel>(board, settings, lock);
    if (fault == VpssChannel::Fault::Empty)
        return foreign;
    throw Error(
        Error::Kind::NotFound, "The camera is busy: another program or pipeline runs the ",
        "sensor. Stop it; \"fuser /dev/cvi-vi\" names it. Or set group and channel to one of ",
        "its channels in /proc/cvitek/vpss.");
}

} // namespace npu::board::sophgo
