#include "boards/sophgo/display.h"

#include "boards/sophgo/frames.h"
#include "boards/sophgo/group.h"
#include "boards/sophgo/pool.h"
#include "preprocess/placement.h"

namespace npu::board::sophgo {

namespace {

/// The least that the driver takes.
constexpr int kQueueLength = 3;
/// Two wait, two are with the display, and the VPSS writes one.
constexpr int kBlocks = 5;
constexpr int kWidestFrame = 2560;

struct Output {
    SharedLibrary vo = open_library({"libvo.so", "libvpu.so"});

    Status (*get_panel)(int32_t, abi::Panel*) = vo.bind("CVI_VO_GetPubAttr");
    Status (*enable)(int32_t) = vo.bind("CVI_VO_Enable");
    Status (*set_layer)(int32_t, const abi::Layer*) = vo.bind("CVI_VO_SetVideoLayerAttr");
    Status (*set_queue_length)(int32_t, uint32_t) = vo.bind("CVI_VO_SetDisplayBufLen");
    Status (*enable_layer)(int32_t) = vo.bind("CVI_VO_EnableVideoLayer");
    Status (*disable_layer)(int32_t) = vo.bind("CVI_VO_DisableVideoLayer");
    Status (*set_window)(int32_t, int32_t, const abi::Window*) = vo.bind("CVI_VO_SetChnAttr");
    Status (*enable_window)(int32_t, int32_t) = vo.bind("CVI_VO_EnableChn");
    Status (*disable_window)(int32_t, int32_t) = vo.bind("CVI_VO_DisableChn");
    Status (*send)(int32_t, int32_t, abi::VideoFrame*,
                   int32_t milliseconds) = vo.bind("CVI_VO_SendFrame");
};

const Output& output() {
    return opened<Output>();
}

VideoMode find_panel() {
    abi::Panel panel{};
    if (output().get_panel(0, &panel) != 0)
        throw Error(Error::Kind::NotFound, "Cannot open /dev/cvi-vo. Load the SDK's vo module; a ",
                    "CV180x has no display output.");
    if (panel.width < Group::kLeastSide || panel.height < Group::kLeastSide)
        throw Error(Error::Kind::NotFound, "The firmware has set up no panel. Choose one in the ",
                    "boot loader's settings, or run the SDK's sample_dsi first.");
    return {panel.bus == abi::Panel::kParallelBus ? PixelFormat::RGB : PixelFormat::NV21,
            {panel.width / 2 * 2, panel.height / 2 * 2}};
}

class VoDisplay : public Display {
public:
    VoDisplay() {
        const Rect whole{0, 0, panel_.size.width, panel_.size.height};
        const abi::Layer layer{whole, panel_.size, 60, number_of(panel_.format).value()};
        // These statuses tell nothing. The first is a failure in any program that did not set the
        // panel up itself, and one release returns none for the second.
        output().set_layer(0, &layer);
        output().enable(0);
        // The driver refuses to change a layer that is on, and so keeps another program's picture.
        if (output().enable_layer(0) != 0)
            throw Error(Error::Kind::NotFound,
                        "Another program shows video on the panel. Stop it; ",
                        "\"fuser /dev/cvi-vo\" names it.");
        const abi::Window window{0, whole};
        Status status = output().set_queue_length(0, kQueueLength);
        if (status == 0)
            status = output().set_window(0, 0, &window);
        if (status == 0)
            status = output().enable_window(0, 0);
        if (status != 0)
            output().disable_layer(0);
        check(status, "start the display");
    }

    ~VoDisplay() override {
        output().disable_window(0, 0);
        output().disable_layer(0);
    }

    void show(const Frame& frame, double pixel_aspect) override {
        const FrameLayout& layout = frame.layout();
        const std::tuple source{layout.format, layout.stored, pixel_aspect};
        if (!group_ || !(source_ == source)) {
            group_.reset();
            if (layout.stored.width > kWidestFrame)
                throw Error(Error::Kind::Settings, "The board shows video up to ", kWidestFrame,
                            " pixels wide, and this has ", layout.stored, ". Use a smaller size.");
            group_.emplace(Group::Source::Memory, number_of(layout.format).value(), layout.stored,
                           channel_for(layout.picture(), pixel_aspect), pool_.id());
            source_ = source;
        }
        abi::VideoFrame fitted = group_->process(layout);
        // It fails when frames come faster than the panel shows them, and one is rightly dropped.
        output().send(0, 0, &fitted, 0);
        group_->release(fitted);
    }

private:
    abi::Channel channel_for(const Rect& picture, double pixel_aspect) const {
        const Rect fit = place(picture, pixel_aspect, panel_.size, ResizeMode::Letterbox).target;
        abi::Channel channel;
        channel.size = panel_.size;
        channel.format = number_of(panel_.format).value();
        channel.fit = abi::Channel::kIntoTarget;
        channel.target = {fit.x / 2 * 2, fit.y / 2 * 2, fit.width / 2 * 2, fit.height / 2 * 2};
        channel.has_border = true;
        return channel;
    }

    VideoMode panel_ = find_panel();
    Pool pool_{block_size_of(panel_), kBlocks, "the display"};
    std::optional<Group> group_;
    std::tuple<PixelFormat, Size, double> source_;
};

} // namespace

std::unique_ptr<Display> open_display() {
    return std::make_unique<VoDisplay>();
}

} // namespace npu::board::sophgo
