// Frames of a channel that the firmware's streamer runs. The VGS copies each one into a block of
// ours. That unpacks it, lets the overlay draw on it, and gives the streamer its block back at
// once.

#include "boards/hisilicon/camera.h"

#include <cstdlib>

#include "boards/hisilicon/depth.h"
#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/leftovers.h"
#include "boards/hisilicon/pool.h"
#include "boards/hisilicon/sdk.h"
#include "boards/hisilicon/vgs.h"
#include "boards/vpss_channel.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

/// By the middle row of each component.
bool look_alike(const Image& original, const Image& copy) {
    constexpr int kMostMeanError = 4;
    const int y = original.size.height / 2;
    int error = 0;
    int samples = 0;
    for (const Component& component : info_of(original.format).components) {
        for (int x = 0; x < original.size.width; x += 2, ++samples)
            error += std::abs(*original.sample(component, x, y) - *copy.sample(component, x, y));
    }
    return error <= kMostMeanError * samples;
}

VideoMode mode_for_copies(const abi::VideoFrame& frame) {
    return {frame.format == abi::kNv12 ? PixelFormat::NV12 : PixelFormat::NV21, frame.size, 0, 1,
            colors_of(frame)};
}

class Channel : public VpssChannel {
public:
    Channel(Board& board, const CameraSettings& settings)
        : VpssChannel(board,
                      {std::max(settings.group, 0), std::max(settings.channel, 0), "/dev/vpss",
                       "/proc/umap/vpss"},
                      settings.timeout),
          buffers_(settings.buffers), warn_(settings.warn), depth_(place_.group, place_.channel) {
        depth_.raise();
    }

    /// Blocks are unmapped before their pool ends.
    ~Channel() override { mappings_.reset(); }

private:
    Status borrow(std::chrono::milliseconds patience, Loan& loan) override {
        Record record;
        const Status status =
            media().get_frame(place_.group, place_.channel, &record, patience.count());
        is_starved_ = false;
        if (status != 0) {
            // The streamer may have set the channel up anew, or another reader restored the depth.
            depth_.raise();
            return status;
        }

        const auto frame = record.as<abi::VideoFrame>();
        const auto note =
            std::make_shared<Note>(Possession{Possession::Kind::Loan, {frame.addresses[0]}});
        const std::shared_ptr<void> lent(nullptr, [place = place_, record, note](void*) {
            note->strike();
            media().release_frame(place.group, place.channel, &record);
        });
        const std::optional<Pool::Block> block = block_for(frame, lent);
        is_starved_ = !block;
        if (!block)
            return static_cast<Status>(Fault::Empty);
        uint64_t now = 0;
        media().now(&now);
        loan = {[owner = block->owner] {}, [layout = block->layout] { return layout; },
                std::chrono::microseconds(now - frame.microseconds)};
        return 0;
    }

    /// A copy, or else the streamer's own block. Nothing if the pipeline holds all of ours.
    std::optional<Pool::Block> block_for(const abi::VideoFrame& frame,
                                         const std::shared_ptr<void>& lent) {
        if (is_plain(frame))
            layout_of(frame).span();
        is_own_ = !has_given_up_;
        if (is_own_) {
            try {
                return copy(frame);
            } catch (const Error& error) {
                give_up(frame, error);
            }
        }
        return Pool::Block{layout_of(frame), lent};
    }

    std::optional<Pool::Block> copy(const abi::VideoFrame& frame) {
        const VideoMode mode = mode_for_copies(frame);
        const bool is_new =
            !pool_ || !(pool_->mode().size == mode.size) || pool_->mode().format != mode.format;
        if (is_new) {
            drop_pool();
            pool_ = std::make_unique<Pool>(mode, buffers_, "the camera's frames");
        }
        std::optional<Pool::Block> block = pool_->take();
        if (!block)
            return std::nullopt;
        block->layout.colorimetry = mode.colorimetry;
        block->layout.margins = frame.margins;
        vgs::scale(frame, record_of(block->layout));
        if (is_new && is_plain(frame))
            expect_a_copy(layout_of(frame), block->layout);
        return block;
    }

    void expect_a_copy(const FrameLayout& original, const FrameLayout& copy) const {
        const auto mappings = std::make_shared<Mappings>(mappings_->board());
        if (!look_alike(Frame(original, mappings, [] {}).image(),
                        Frame(copy, mappings, [] {}).image()))
            throw Error(Error::Kind::Runtime, "The board's VGS does not copy frames rightly. ",
                        "Please report it, with the output of gst-npu devices --self-test.");
    }

    void give_up(const abi::VideoFrame& frame, const Error& cause) {
        drop_pool();
        try {
            layout_of(frame);
        } catch (const Error& packed) {
            throw Error(cause.kind(), cause.what(), " ", packed.what());
        }
        has_given_up_ = true;
        is_own_ = false;
        warn_(concat(cause.what(), " The pipeline now holds the streamer's own frames, which may ",
                     "make it stutter, and the CPU copies them for drawing."));
    }

    void drop_pool() {
        mappings_ = std::make_shared<Mappings>(mappings_->board());
        pool_.reset();
    }

    [[noreturn]] void fail(Status status) const override {
        if (is_starved_)
            fail_for_buffers(buffers_);
        if (static_cast<Fault>(status) == Fault::Empty)
            throw Error(Error::Kind::NotFound, name(), " gave no frame for ", timeout_.count(),
                        " ms. Start the sensor, and check in /proc/umap/vb that the streamer's ",
                        "pool has two blocks to spare beside the ", is_own_ ? 0 : frames_held(),
                        " that this pipeline holds.");
        if (static_cast<Fault>(status) == Fault::NotSupported)
            throw Error(Error::Kind::Settings, name(), " lends no frames in low-delay mode. ",
                        "Turn that off in the streamer, or choose another channel from ",
                        place_.status_file, ".");
        VpssChannel::fail(status);
    }

    int buffers_;
    std::function<void(const std::string&)> warn_;
    RaisedDepth depth_;
    std::unique_ptr<Pool> pool_;
    bool has_given_up_ = false;
    bool is_starved_ = false;
};

} // namespace

std::unique_ptr<Camera> open_camera(Board& board, const CameraSettings& settings) {
    clear_leftovers();
    return std::make_unique<Channel>(board, settings);
}

} // namespace npu::board::hisilicon
