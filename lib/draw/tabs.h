#pragma once

#include <optional>
#include <vector>

#include "core/results.h"
#include "draw/canvas.h"
#include "draw/label_cache.h"
#include "draw/overlay.h"

namespace npu::draw {

/// Measures and draws tabs, the coloured plates that carry text, for one font size and frame width.
/// Their sizes are even, so that they cover whole chroma samples.
class Tabs {
public:
    /// `typesetter` must outlive this.
    Tabs(Typesetter& typesetter, const OverlayStyle& style, int font_size, int frame_width);

    /// Whether one made for these would draw the same.
    bool suits(int font_size, int frame_width) const;

    /// Between tabs in a stack, and between the stack and the frame's edge.
    int spacing() const;

    /// A label and a score, as far as the style shows them. Without either the size is zero.
    Size measure(const Classification& item);
    void draw(const Canvas& canvas, const Rect& tab, const Classification& item);

    /// The length of the vector and a strip of bars.
    Size measure(const std::vector<float>& embedding);
    void draw(const Canvas& canvas, const Rect& tab, const std::vector<float>& embedding);

private:
    const Mask& label_of(const Classification& item);
    const Mask& label_of(const std::vector<float>& embedding);
    const Mask& score_of(const Classification& item) const;

    int font_size_;
    int height_;
    int padding_;
    int max_width_;
    std::vector<Mask> scores_; ///< 0% to 100%, or none if scores are hidden.
    std::optional<LabelCache> labels_;
};

} // namespace npu::draw
