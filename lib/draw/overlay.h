#pragma once

#include <memory>
#include <string>

#include "core/image.h"
#include "core/results.h"

namespace npu {

struct OverlayStyle {
    int line_width = 0;        ///< Pixels; 0 suits the frame.
    int font_size = 0;         ///< Pixels; 0 suits the frame.
    std::string font = "Sans"; ///< The family.
    bool show_labels = true;
    bool show_scores = true;
    float mask_opacity = 0.5F;
};

/// Draws results on frames in place. It serves one thread at a time, not always the same one.
class Overlay {
public:
    explicit Overlay(OverlayStyle style = {});
    Overlay(Overlay&&) noexcept;
    Overlay& operator=(Overlay&&) noexcept;
    ~Overlay();

    /// False in a build without Pango, which draws boxes only.
    static bool has_text();

    /// When this is false, the caller need not map the frame.
    bool draws_anything(const Results& results) const;

    /// `visible` is the shown part of the frame. Boxes are relative to its corner, and nothing is
    /// drawn outside it.
    void draw(const Image& frame, const Rect& visible, const Results& results);

private:
    class Painter;
    std::unique_ptr<Painter> painter_;
};

} // namespace npu
