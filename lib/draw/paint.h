#pragma once

#include <array>
#include <optional>

#include "draw/color.h"
#include "draw/spans.h"
#include "npu/turn.h"

namespace npu::draw {

/// A colour as the bytes of one frame. It checks no bounds, and never reads the frame.
class Paint {
public:
    using SpanFiller = void (*)(Plane plane, const Spans& spans, const uint8_t* pattern);

    /// `frame` must outlive this.
    Paint(const Image& frame, const FormatInfo& format, Color color);

    /// `rect` must not be empty.
    void fill(const Rect& rect) const;
    void fill(const Spans& spans) const;

    /// Blends this into `paper`, which `rect` is filled with, by the coverage that `walk` finds for
    /// each pixel. Strokes are finer than chroma samples, so YUV text keeps the paper's and has no
    /// fringes.
    void write(const Rect& rect, const Paint& paper, const uint8_t* coverage,
               const Turn::Walk& walk) const;

private:
    /// Bytes that are stored as one: an RGB pixel, a UV pair or a lone sample.
    struct Layer {
        Component first;
        bool is_solid = true;            ///< No other layer's bytes lie between its own.
        std::array<uint8_t, 20> bytes{}; ///< Repeated, for a wide store that starts at any of them.
        SpanFiller fill_spans = nullptr; ///< Only the usual formats have one.

        void set(const FormatInfo& format, int offset, uint8_t level);
        void repeat();
    };

    void fill(const Rect& rect, const Layer& layer) const;

    const Image& frame_;
    const FormatInfo& format_;
    std::array<Layer, 3> layers_;
    int layer_count_ = 0;
    std::optional<Layer> pixel_pair_; ///< Of packed YUV. It replaces the layers where it fits.
};

} // namespace npu::draw
