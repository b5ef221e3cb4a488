// The VGS scales a frame onto a padded canvas, and the IVE converts that into the model's input.

#include "boards/hisilicon/scaler.h"

#include <algorithm>
#include <cmath>

#include "boards/hisilicon/frames.h"
#include "boards/hisilicon/ive.h"
#include "boards/hisilicon/vgs.h"
#include "npu/error.h"

namespace npu::board::hisilicon {

namespace {

/// Along one axis.
struct Span {
    int source;
    int source_length;
    int target;
    int target_length;
};

/// The nearest that 4:2:0 allows. Nothing if that would move the picture by more than half a pixel
/// of the input. The target may start on an odd row, but not in an odd column.
std::optional<Span> made_even(const Span& wanted, bool is_across) {
    const double step = static_cast<double>(wanted.source_length) / wanted.target_length;
    const int skipped = is_across ? wanted.target % 2 : 0;
    const int length = (wanted.target_length - skipped) / 2 * 2;
    const double start = wanted.source + skipped * step;
    const double end = start + length * step;
    const int first = static_cast<int>(std::lround(start)) / 2 * 2;
    const int last = static_cast<int>(std::lround(end)) / 2 * 2;
    if (std::max(std::abs(first - start), std::abs(last - end)) > step / 2)
        return std::nullopt;
    return Span{first, last - first, wanted.target + skipped, length};
}

/// Up to a pixel at each edge of the target is left as padding.
std::optional<std::pair<Rect, Rect>> made_even(const Placement& placement) {
    const Rect& from = placement.source;
    const Rect& to = placement.target;
    const auto x = made_even({from.x, from.width, to.x, to.width}, true);
    const auto y = made_even({from.y, from.height, to.y, to.height}, false);
    if (!x || !y)
        return std::nullopt;
    return {{{x->source, y->source, x->source_length, y->source_length},
             {x->target, y->target, x->target_length, y->target_length}}};
}

bool is_color_planes(const InputFormat& input) {
    return input.layout == InputLayout::Planar && input.channels == 3;
}

/// An NV21 picture of the input's size, which keeps its padding from run to run.
class Canvas {
public:
    explicit Canvas(const Size& size) : size_(size), memory_(luma_size() * 3 / 2) {}

    const Size& size() const { return size_; }

    FrameLayout padded(const Rect& target, int grey, const Colorimetry& colors) {
        const int luma = colors.full_range ? grey : 16 + (grey * 219 + 127) / 255;
        if (const std::pair padding{target, luma}; !(padding_ == padding)) {
            // The cache may hold lines from before the hardware's last picture.
            memory_.flush();
            std::fill_n(memory_.bytes(), luma_size(), luma);
            std::fill_n(memory_.bytes() + luma_size(), luma_size() / 2, 128);
            memory_.flush();
            padding_ = padding;
        }
        return layout_at(memory_.physical(), {PixelFormat::NV21, size_, 0, 1, colors});
    }

private:
    uint32_t luma_size() const { return round_up(size_.width, abi::kAlignment) * size_.height; }

    Size size_;
    Scratch memory_;
    std::optional<std::pair<Rect, int>> padding_;
};

class VgsScaler : public Scaler {
public:
    std::string obstacle(const FrameLayout& frame, const InputFormat& input,
                         const PixelSettings& pixels, const TensorMemory& tensor) const override {
        const Size& size = input.size;
        if (frame.margins.left % 2 != 0 || frame.margins.top % 2 != 0)
            return "The VGS takes no frames with odd margins.";
        if (frame.colorimetry.kr != kBt601.kr && frame.colorimetry.kr != kBt709.kr)
            return "The IVE converts only BT.601 and BT.709, and the caps state other colours.";
        if (input.type != DataType::UInt8 ||
            !(input.layout == InputLayout::Planar || input.layout == InputLayout::NV21))
            return "The IVE writes only inputs of 8-bit planes or YVU420SP.";
        if (size.width < Ive::kLeast.width || size.height < Ive::kLeast.height ||
            size.width > Ive::kMost.width || size.height > Ive::kMost.height ||
            size.width % 2 != 0 || size.height % 2 != 0)
            return concat("The IVE writes even sizes from ", Ive::kLeast, " to ", Ive::kMost,
                          ", and the model's input has ", size, ".");
        if ((tensor.physical | input.row_stride | input.plane_stride) % abi::kAlignment != 0)
            return concat("The IVE writes rows of a multiple of ", abi::kAlignment, " bytes.");
        if (pixels.mean != PixelSettings().mean || pixels.scale != PixelSettings().scale)
            return "The IVE cannot apply a mean or a scale. Compile them into the model.";
        return "";
    }

    bool reaches(const Placement& placement) const override {
        const auto even = made_even(placement);
        return even && vgs::reaches(even->first.size(), even->second.size());
    }

    void run(const Frame& frame, const Placement& placement, const PixelSettings& pixels,
             const InputFormat& input, const TensorMemory& tensor) override {
        if (!ive_)
            ive_.emplace();
        if (!canvas_ || !(canvas_->size() == input.size)) {
            planes_.reset();
            canvas_.emplace(input.size);
        }
        const FrameLayout& layout = frame.layout();
        auto [source, target] = made_even(placement).value();
        source.x += layout.margins.left;
        source.y += layout.margins.top;
        const FrameLayout canvas = canvas_->padded(target, pixels.pad_value, layout.colorimetry);
        vgs::scale(part_of(record_of(layout), source), part_of(record_of(canvas), target));
        if (is_color_planes(input))
            write_planes(canvas, pixels.color_order, input, tensor.physical);
        else
            write_yuv(canvas, input, tensor.physical);
    }

private:
    void write_planes(const FrameLayout& canvas, ColorOrder order, const InputFormat& input,
                      uint64_t tensor) const {
        RgbPlanes planes{{tensor, tensor + input.plane_stride, tensor + 2 * input.plane_stride},
                         static_cast<uint32_t>(input.row_stride)};
        if (order == ColorOrder::Bgr)
            std::swap(planes.addresses[0], planes.addresses[2]);
        ive_->to_rgb(canvas, planes);
    }

    /// By way of RGB, since the camera's YUV is not the model's. A grey input gets only the luma.
    void write_yuv(const FrameLayout& canvas, const InputFormat& input, uint64_t tensor) {
        const auto stride = static_cast<uint32_t>(input.row_stride);
        const uint64_t plane = uint64_t{stride} * input.size.height;
        if (!planes_)
            planes_.emplace(plane * 7 / 2);
        const uint64_t first = planes_->physical();
        const RgbPlanes planes{{first, first + plane, first + 2 * plane}, stride};
        const bool is_grey = input.layout == InputLayout::Planar;
        const uint64_t chroma = is_grey ? first + 3 * plane : tensor + input.plane_stride;
        ive_->to_rgb(canvas, planes);
        ive_->to_yuv(planes, {PixelFormat::NV21,
                              {kBt601.kr, kBt601.kb, is_grey},
                              input.size,
                              {},
                              {tensor, chroma},
                              {stride, stride}});
    }

    std::optional<Ive> ive_;
    std::optional<Canvas> canvas_;
    std::optional<Scratch> planes_;
};

} // namespace

std::unique_ptr<Scaler> make_scaler() {
    return std::make_unique<VgsScaler>();
}

} // namespace npu::board::hisilicon
