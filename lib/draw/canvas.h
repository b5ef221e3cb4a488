#pragma once

#include "draw/damage.h"
#include "draw/mask.h"
#include "draw/paint.h"

namespace npu::draw {

/// Opaque drawing on part of a frame of any format, in the frame's coordinates. It never reads the
/// frame, which may be uncached device memory.
class Canvas {
public:
    /// `damage` is for a clear sheet, and is told of all that is drawn.
    Canvas(const Image& frame, const Rect& visible, Damage* damage = nullptr);

    /// The same pixels, in the coordinates that they have after `turn`. For a canvas that is not
    /// yet turned.
    Canvas turned(const Turn& turn) const;
    /// From the frame's coordinates to those of this canvas.
    Point from_frame(const Point& point) const { return turn_.of(point, grid_); }
    Box from_frame(const Box& box) const { return turn_.of(box, grid_); }

    const Image& frame() const { return frame_; }
    Damage* damage() const { return damage_; }

    /// All drawing is clipped to this: the visible pixels that share no chroma with hidden ones.
    const Rect& area() const { return area_; }
    ColorModel model() const { return format_.model; }

    /// The part of `box` within the area, moved to the nearest chroma boundaries so that its colour
    /// has sharp edges. Empty only if there is no such part.
    Rect snap(const Box& box) const;

    /// Moves `rect` into the area and onto a chroma boundary. If it is too big, its top left shows.
    Rect keep_inside(const Rect& rect) const;

    /// Spares many shapes of one colour the mixing. This canvas must outlive it.
    Paint mix(Color color) const { return {frame_, format_, color}; }

    void fill(const Rect& rect, Color color) const;
    void fill(const Rect& rect, const Paint& paint) const;

    /// The line lies inside `rect`.
    void outline(const Rect& rect, int line_width, Color color) const;

    /// These take the pixels whose centres they cover. Points that are not finite draw nothing.
    void fill_convex(const Quad& corners, Color color) const;
    void fill_convex(const Quad& corners, const Paint& paint) const;
    void dot(const Point& centre, float radius, Color color) const;
    /// It reaches half its width beyond each end, so that joints have no gaps.
    void line(const Point& from, const Point& to, int width, Color color) const;
    void line(const Point& from, const Point& to, int width, const Paint& paint) const;

    /// Draws text with its corner at `x`, `y`, on pixels that have been filled with `paper`.
    void write(const Mask& text, int x, int y, const Paint& ink, const Paint& paper) const;

private:
    Rect clipped(const Rect& rect) const;
    Rect to_frame(const Rect& rect) const;
    /// Of any size and anywhere, which Spans cannot do.
    void fill_any_convex(const Quad& corners, const Paint& paint) const;
    /// Fills, in each row from `top` to `bottom`, what `span_at` gives for the row's middle.
    template <typename SpanAt>
    void fill_rows(double top, double bottom, const Paint& paint, SpanAt span_at) const;

    Image frame_;
    const FormatInfo& format_;
    Size cell_; ///< The pixels that share a chroma sample.
    Rect area_;
    Damage* damage_;
    Turn turn_;
    Size grid_; ///< The frame in whole cells, so that a turn keeps chroma boundaries even.
};

} // namespace npu::draw
