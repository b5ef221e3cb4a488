#include "boards/sophgo/scaler.h"

#include <cmath>

#include "boards/sophgo/frames.h"
#include "boards/sophgo/group.h"
#include "boards/sophgo/pool.h"

namespace npu::board::sophgo {

namespace {

/// Of channel 0 of a CV180x, which has the narrowest.
constexpr int kWidestFrame = 2560;
constexpr int kLeastCrop = 4;
constexpr float kLeastFactor = 1.0F / 8192;
/// For the rounding of a model's scales.
constexpr float kSlack = 1e-3F;

/// An element is pixel * factor - subtrahend, for each of a model's channels.
struct Normalization {
    std::array<float, 3> factor;
    std::array<float, 3> subtrahend;

    Normalization(const InputFormat& input, const PixelSettings& pixels) {
        for (int index = 0; index < 3; ++index) {
            factor[index] = pixels.scale[index] / input.quantization.scale;
            subtrahend[index] = pixels.mean[index] * factor[index] - input.quantization.zero_point;
        }
    }

    template <typename Test>
    bool all(Test test) const {
        return test(factor[0], subtrahend[0]) && test(factor[1], subtrahend[1]) &&
               test(factor[2], subtrahend[2]);
    }
};

bool is_planar(const InputFormat& input) {
    return input.layout == InputLayout::Planar;
}

abi::Channel channel_for(const Rect& target, const PixelSettings& pixels,
                         const InputFormat& input) {
    const bool is_bgr = pixels.color_order == ColorOrder::Bgr;
    const Normalization wanted(input, pixels);
    abi::Channel channel;
    channel.size = input.size;
    channel.format = is_planar(input) ? abi::kPlanarRgb : is_bgr ? abi::kBgr : abi::kRgb;
    channel.fit = abi::Channel::kIntoTarget;
    channel.target = target;
    channel.has_border = true;
    channel.normalizes = input.type == DataType::Int8;
    for (int color = 0; color < 3; ++color) {
        const int index = is_bgr ? 2 - color : color;
        channel.factor[color] = wanted.factor[index];
        channel.subtrahend[color] = wanted.subtrahend[index];
        // The border is not normalised.
        std::byte element{};
        store_value((pixels.pad_value - pixels.mean[index]) * pixels.scale[index], input.type,
                    input.quantization, &element);
        channel.border_rgb = channel.border_rgb << 8 | std::to_integer<uint32_t>(element);
    }
    return channel;
}

abi::VideoFrame record_for(const abi::Channel& channel, const PixelSettings& pixels,
                           const InputFormat& input, const TensorMemory& tensor) {
    abi::VideoFrame record;
    record.size = channel.size;
    record.format = channel.format;
    const bool is_reversed = is_planar(input) && pixels.color_order == ColorOrder::Bgr;
    for (int plane = 0; plane < (is_planar(input) ? 3 : 1); ++plane) {
        const size_t offset = (is_reversed ? 2 - plane : plane) * input.plane_stride;
        record.addresses[plane] = tensor.physical + offset;
        record.mappings[plane] = reinterpret_cast<uintptr_t>(tensor.bytes + offset);
        record.strides[plane] = input.row_stride;
        record.lengths[plane] = input.row_stride * input.size.height;
    }
    return record;
}

class VpssScaler : public Scaler {
public:
    std::string obstacle(const FrameLayout& frame, const InputFormat& input,
                         const PixelSettings& pixels, const TensorMemory& tensor) const override {
        if (!(frame.picture().size() == frame.stored) || frame.stored.width > kWidestFrame ||
            frame.format == PixelFormat::GRAY8)
            return concat("The VPSS takes only colour frames without margins, up to ", kWidestFrame,
                          " pixels wide.");
        if (info_of(frame.format).model == ColorModel::Yuv && !(frame.colorimetry == kColors))
            return "The VPSS converts only full-range BT.601, and the caps state other colours.";
        if (input.channels != 3 || !(is_planar(input) || input.layout == InputLayout::Packed) ||
            size_of(input.type) != 1 || input.size.width < Group::kLeastSide)
            return concat("The VPSS writes only inputs of 8-bit RGB or BGR, at least ",
                          Group::kLeastSide, " pixels wide.");
        if (input.row_stride != aligned(input.size.width * (is_planar(input) ? 1 : 3)) ||
            tensor.physical % abi::kAlignment != 0 ||
            (is_planar(input) && input.plane_stride % abi::kAlignment != 0))
            return concat("The VPSS writes rows of a multiple of ", abi::kAlignment, " bytes, and ",
                          "the model's have ", input.row_stride,
                          ". Compile it with such a width, or with aligned input.");

        const Normalization wanted(input, pixels);
        const bool fits = wanted.all([&](float factor, float subtrahend) {
            if (input.type == DataType::UInt8)
                return std::abs(factor - 1) < kSlack && std::abs(subtrahend) < kSlack;
            // The drivers do not say in which order a packed pixel's channels are normalised.
            const bool is_even = factor == wanted.factor[0] && subtrahend == wanted.subtrahend[0];
            return factor >= kLeastFactor && factor < 1 + kSlack && subtrahend >= 0 &&
                   subtrahend <= 255 && (is_planar(input) || is_even);
        });
        return fits ? "" : "The VPSS cannot apply the model's mean and scale.";
    }

    bool reaches(const Placement& placement) const override {
        const auto is_near = [](int from, int to) {
            return std::min(from, to) >= kLeastCrop &&
                   std::max(from, to) <= Group::kMostZoom * std::min(from, to);
        };
        return is_near(placement.source.width, placement.target.width) &&
               is_near(placement.source.height, placement.target.height);
    }

    void run(const Frame& frame, const Placement& placement, const PixelSettings& pixels,
             const InputFormat& input, const TensorMemory& tensor) override {
        const abi::Channel channel = channel_for(placement.target, pixels, input);
        const abi::VideoFrame target = record_for(channel, pixels, input, tensor);
        try {
            set_up(frame.layout(), channel, {placement, pixels, input});
            check(media().send_target(group_->number(), group_->channel(), &target, 0),
                  "let the VPSS write a model's input");
            group_->release(group_->process(frame.layout()));
        } catch (const Error&) {
            // The target may still be queued.
            group_.reset();
            forget(target);
            throw;
        }
        forget(target);
    }

private:
    using Task = std::tuple<Placement, PixelSettings, InputFormat>;

    void set_up(const FrameLayout& frame, const abi::Channel& channel, const Task& task) {
        const std::pair source{frame.format, frame.stored};
        if (!group_ || !(source_ == source)) {
            group_.reset();
            membership_ = join_pools();
            group_.emplace(Group::Source::Memory, number_of(frame.format).value(), frame.stored,
                           channel);
            source_ = source;
            task_.reset();
        }
        if (task_ == task)
            return;
        group_->set_channel(channel);
        group_->set_crop(std::get<Placement>(task).source);
        task_ = task;
    }

    /// The driver makes a block of its own for a foreign address, and never drops it.
    static void forget(const abi::VideoFrame& target) {
        const abi::BlockHandle block = media().block_at(target.addresses[0]);
        if (static_cast<uint32_t>(block) != abi::kInvalid)
            media().release_block(block);
    }

    std::shared_ptr<Membership> membership_;
    std::optional<Group> group_;
    std::pair<PixelFormat, Size> source_;
    std::optional<Task> task_;
};

} // namespace

std::unique_ptr<Scaler> make_scaler() {
    return std::make_unique<VpssScaler>();
}

} // namespace npu::board::sophgo
