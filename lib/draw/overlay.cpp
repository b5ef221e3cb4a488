#include "draw/overlay.h"

#include <algorithm>
#include <utility>

#include "draw/histogram_plot.h"
#include "draw/shapes.h"
#include "draw/tab_layout.h"
#include "draw/tint.h"

namespace npu {

namespace {

using draw::Canvas;

/// Even where there is room, so that a line covers whole chroma samples.
int suitable_line_width(Size frame) {
    return std::max(1, (draw::suitable_font_size(frame) + 2) / 12 * 2);
}

bool has_foreground(const Segmentation& segmentation) {
    const ClassMap& map = *segmentation.map;
    return std::any_of(map.ids.begin(), map.ids.end(),
                       [&](int id) { return id != map.background; });
}

bool shows_any(const OverlayStyle& style, const std::vector<Object>& objects) {
    return std::any_of(objects.begin(), objects.end(), [&](const Object& object) {
        return style.show_boxes || !object.keypoints.empty() ||
               (object.mask && style.mask_opacity > 0) ||
               (style.show_trails && object.trail.size() > 1) || shows_any(style, object.objects);
    });
}

/// So that the best lie on top, and inner objects on their parents.
template <typename Draw>
void from_back_to_front(const std::vector<Object>& objects, const Draw& draw) {
    for (auto object = objects.rbegin(); object != objects.rend(); ++object) {
        draw(*object);
        from_back_to_front(object->objects, draw);
    }
}

} // namespace

class Overlay::Painter {
public:
    explicit Painter(OverlayStyle style) : style_(std::move(style)), tabs_(style_) {}

    const OverlayStyle& style() const { return style_; }
    draw::Sheet& sheet() { return sheet_; }

    /// Text comes last, so that no line crosses it.
    void paint(const Canvas& canvas, const Transform& to_frame, const Results& results,
               const Status& status, const Turn& upright) {
        if (canvas.area().empty())
            return;
        if (style_.mask_opacity > 0)
            tint(canvas, to_frame, results);
        const Size size = canvas.area().size();
        const draw::Shapes shapes(canvas, to_frame,
                                  style_.line_width > 0 ? std::min(style_.line_width, size.width)
                                                        : suitable_line_width(size));
        draw_lines(shapes, results);
        const Canvas as_viewed = canvas.turned(upright);
        if (style_.show_histograms)
            draw::plot_histograms(as_viewed, results.histograms);
        tabs_.draw(as_viewed, to_frame, shapes, results, status);
    }

private:
    void tint(const Canvas& canvas, const Transform& to_frame, const Results& results) {
        for (const Segmentation& found : results.segmentations)
            tint_.blend(canvas, *found.map, to_frame(found.box), style_.mask_opacity);
        from_back_to_front(results.objects, [&](const Object& object) {
            if (object.mask)
                tint_.blend(canvas, *object.mask->map, to_frame(object.mask->box),
                            style_.mask_opacity, &object);
        });
    }

    void draw_lines(const draw::Shapes& shapes, const Results& results) const {
        if (style_.show_zones) {
            for (const Zone& zone : results.zones)
                shapes.zone(zone);
        }
        from_back_to_front(results.objects, [&](const Object& object) {
            if (style_.show_trails && !object.trail.empty())
                shapes.trail(object);
            if (style_.show_boxes)
                shapes.outline(object);
            if (!object.keypoints.empty())
                shapes.skeleton(object);
        });
    }

    OverlayStyle style_;
    draw::Tint tint_;
    draw::TabLayout tabs_;
    draw::Sheet sheet_;
};

Overlay::Overlay(OverlayStyle style) : painter_(std::make_unique<Painter>(std::move(style))) {}
Overlay::Overlay(Overlay&&) noexcept = default;
Overlay& Overlay::operator=(Overlay&&) noexcept = default;
Overlay::~Overlay() = default;

bool Overlay::has_text() {
    return draw::Typesetter::available();
}

bool Overlay::draws_anything(const Results& results, const Status& status) const {
    const OverlayStyle& style = painter_->style();
    return shows_any(style, results.objects) || draw::has_tabs(style, results, status) ||
           (style.show_zones && !results.zones.empty()) ||
           (style.show_histograms && !results.histograms.empty()) ||
           (style.mask_opacity > 0 && std::any_of(results.segmentations.begin(),
                                                  results.segmentations.end(), has_foreground));
}

void Overlay::draw(const Image& frame, const Rect& visible, const Results& results,
                   const Status& status, const Turn& upright) {
    const Transform to_frame{1, 1, static_cast<float>(visible.x), static_cast<float>(visible.y)};
    painter_->paint({frame, visible}, to_frame, results, status, upright);
}

draw::Patches Overlay::draw_apart(Size picture, const Results& results, const Status& status) {
    painter_->paint(painter_->sheet().canvas(picture), {}, results, status, {});
    return painter_->sheet().cut();
}

} // namespace npu
