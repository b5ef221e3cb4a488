#pragma once

#include <memory>
#include <string>

#include "draw/note.h"
#include "draw/sheet.h"
#include "npu/image.h"
#include "npu/results.h"
#include "npu/turn.h"

namespace npu {

struct OverlayStyle {
    int line_width = 0;        ///< Pixels; 0 suits the frame.
    int font_size = 0;         ///< Pixels; 0 suits the frame.
    std::string font = "Sans"; ///< The family.
    bool show_labels = true;
    bool show_scores = true;
    float mask_opacity = 0.5F;
    bool show_boxes = true; ///< With their tabs.
    bool show_ids = true;
    bool show_trails = true;
    bool show_zones = true;
    bool show_histograms = true;
    bool brief_labels = true; ///< For small objects in a crowd.
};

/// Draws results. It serves one thread at a time, not always the same one.
class Overlay {
public:
    /// A line of text along the bottom.
    using Status = std::vector<draw::Note>;

    explicit Overlay(OverlayStyle style = {});
    Overlay(Overlay&&) noexcept;
    Overlay& operator=(Overlay&&) noexcept;
    ~Overlay();

    /// False in a build without Pango, which draws shapes only.
    static bool has_text();

    /// When this is false, the caller need not map the frame.
    bool draws_anything(const Results& results, const Status& status = {}) const;

    /// Draws in place. `visible` is the shown part of the frame. Boxes are relative to its corner,
    /// and nothing is drawn outside it. Text reads properly once the frame is given the turn
    /// `upright`.
    void draw(const Image& frame, const Rect& visible, const Results& results,
              const Status& status = {}, const Turn& upright = {});

    /// The same drawing, to be laid over a picture of this size.
    draw::Patches draw_apart(Size picture, const Results& results, const Status& status = {});

private:
    class Painter;
    std::unique_ptr<Painter> painter_;
};

} // namespace npu
