// The VGS fits each frame into a block of ours, which the video output shows as it is.

#include "boards/hisilicon/display.h"

#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/leftovers.h"
#include "boards/hisilicon/panel.h"
#include "boards/hisilicon/pool.h"
#include "boards/hisilicon/sdk.h"
#include "boards/hisilicon/vgs.h"
#include "npu/error.h"
#include "preprocess/placement.h"

namespace npu::board::hisilicon {

namespace {

/// Two wait, two are with the display, and the VGS writes one.
constexpr int kBlocks = 5;
/// Only after a wait does the driver tell a full queue from a fault.
constexpr int kShortestWaitMs = 1;

struct Output {
    const SharedLibrary& mpi = media().mpi;

    Status (*set_own_buffers)(int32_t, uint32_t) = mpi.bind("HI_MPI_VO_SetDisplayBufLen");
    Status (*set_layer)(int32_t, const abi::Layer*) = mpi.bind("HI_MPI_VO_SetVideoLayerAttr");
    Status (*enable_layer)(int32_t) = mpi.bind("HI_MPI_VO_EnableVideoLayer");
    Status (*disable_layer)(int32_t) = mpi.bind("HI_MPI_VO_DisableVideoLayer");
    Status (*get_colors)(int32_t, abi::LayerColors*) = mpi.bind("HI_MPI_VO_GetVideoLayerCSC");
    Status (*set_colors)(int32_t, const abi::LayerColors*) = mpi.bind("HI_MPI_VO_SetVideoLayerCSC");
    Status (*set_window)(int32_t, int32_t, const abi::Window*) = mpi.bind("HI_MPI_VO_SetChnAttr");
    Status (*enable_window)(int32_t, int32_t) = mpi.bind("HI_MPI_VO_EnableChn");
    Status (*disable_window)(int32_t, int32_t) = mpi.bind("HI_MPI_VO_DisableChn");
    Status (*send)(int32_t, int32_t, abi::VideoFrame*,
                   int32_t milliseconds) = mpi.bind("HI_MPI_VO_SendFrame");
};

const Output& output() {
    return opened<Output>();
}

/// With no buffers of its own, the layer passes frames on. The driver refuses this for a layer that
/// is on.
void claim_layer() {
    if (output().set_own_buffers(0, 0) != 0)
        throw Error(Error::Kind::NotFound, "Another program shows video on the panel. Stop it; ",
                    "\"fuser /dev/vo\" names it.");
}

/// The video layer, at the place that a picture of one shape gets.
class VideoLayer {
public:
    VideoLayer(const Panel& panel, const Rect& place, bool is_bt601)
        : pool_({PixelFormat::NV21, place.size()}, kBlocks, "the display") {
        const abi::Layer layer{place, place.size(), static_cast<uint32_t>(panel.rate())};
        claim_layer();
        check_driver(output().set_layer(0, &layer), "vo", "set up its video layer");
        check_driver(output().enable_layer(0), "vo", "start its video layer");
        note_ = Note({Possession::Kind::Layer});
        try {
            set_colors(panel, is_bt601);
            const abi::Window window{0, {0, 0, place.width, place.height}};
            check_driver(output().set_window(0, 0, &window), "vo", "place the video");
            check_driver(output().enable_window(0, 0), "vo", "show the video");
        } catch (const Error&) {
            stop_layer();
            throw;
        }
    }

    VideoLayer(const VideoLayer&) = delete;
    VideoLayer& operator=(const VideoLayer&) = delete;
    ~VideoLayer() { stop_layer(); }

    /// Frames that come faster than the panel shows them are dropped.
    void show(const FrameLayout& frame) {
        auto block = pool_.take();
        if (!block)
            return;
        block->layout.colorimetry = frame.colorimetry;
        abi::VideoFrame fitted = record_of(block->layout);
        vgs::scale(record_of(frame), fitted);
        const Status status = output().send(0, 0, &fitted, kShortestWaitMs);
        if (!is(status, Fault::Busy))
            check_driver(status, "vo", "show a frame");
    }

private:
    static void set_colors(const Panel& panel, bool is_bt601) {
        using Colors = abi::LayerColors;
        Colors colors{};
        check_driver(output().get_colors(0, &colors), "vo", "read its video layer's colours");
        if (panel.takes_rgb())
            colors.matrix = is_bt601 ? Colors::k601ToRgb : Colors::k709ToRgb;
        else
            colors.matrix = is_bt601 ? Colors::k601To709 : Colors::kNone;
        check_driver(output().set_colors(0, &colors), "vo", "set its video layer's colours");
    }

    Pool pool_;
    Note note_;
};

class VoDisplay : public Display {
public:
    VoDisplay() { claim_layer(); }

    bool takes_any_colors() const override { return true; }

    void show(const Frame& frame, double pixel_aspect) override {
        const FrameLayout& layout = frame.layout();
        const std::pair wanted{place_for(layout.stored, pixel_aspect),
                               layout.colorimetry.kr == kBt601.kr};
        if (!layer_ || !(shown_ == wanted)) {
            layer_.reset();
            layer_.emplace(panel_, wanted.first, wanted.second);
            shown_ = wanted;
        }
        layer_->show(layout);
    }

private:
    /// A tiny picture stays smaller than the panel.
    Rect place_for(const Size& frame, double pixel_aspect) const {
        constexpr int kMostZoom = 15;
        const Size room{std::min(panel_.size().width, kMostZoom * frame.width),
                        std::min(panel_.size().height, kMostZoom * frame.height)};
        const Rect fit =
            place({0, 0, frame.width, frame.height}, pixel_aspect, room, ResizeMode::Letterbox)
                .target;
        // The layer wants 4:2:0 with a multiple of four rows.
        const Size size{fit.width / 2 * 2, fit.height / 4 * 4};
        if (!vgs::reaches(frame, size))
            throw Error(Error::Kind::Settings, "The board cannot scale ", frame, " to ", size,
                        " for its panel. Put videoscale before npuvosink, and choose a size.");
        return {(panel_.size().width - size.width) / 4 * 2,
                (panel_.size().height - size.height) / 4 * 2, size.width, size.height};
    }

    Panel panel_;
    std::optional<VideoLayer> layer_;
    std::pair<Rect, bool> shown_;
};

} // namespace

std::unique_ptr<Display> open_display() {
    join_media_system();
    clear_leftovers();
    return std::make_unique<VoDisplay>();
}

void stop_layer() {
    output().disable_window(0, 0);
    output().disable_layer(0);
}

} // namespace npu::board::hisilicon
