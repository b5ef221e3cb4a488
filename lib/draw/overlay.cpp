#include "draw/overlay.h"

#include <cmath>

namespace npu {

class Overlay::Painter {
public:
    explicit Painter(OverlayStyle style) : style_(std::move(style)) {}

    void outline(const Image& frame, const Rect& area, const Box& box) const {
        const int x = std::lround(box.x1);
        const int y = std::lround(box.y1);
        const Rect rect{x, y, static_cast<int>(box.width()), static_cast<int>(box.height())};
        const int line = style_.line_width > 0 ? style_.line_width : 2;
        for (const Rect& edge : {Rect{x, y, rect.width, line}, Rect{x, y, line, rect.height},
                                 Rect{x, y + rect.height - line, rect.width, line},
                                 Rect{x + rect.width - line, y, line, rect.height}})
            fill(frame, intersect(edge, area));
    }

private:
    static void fill(const Image& frame, const Rect& rect) {
        for (const Component& component : info_of(frame.format).components) {
            for (int y = rect.y; y < rect.y + rect.height; ++y) {
                for (int x = rect.x; x < rect.x + rect.width; ++x)
                    *frame.sample(component, x, y) = 220;
            }
        }
    }

    OverlayStyle style_;
};

Overlay::Overlay(OverlayStyle style) : painter_(std::make_unique<Painter>(std::move(style))) {}
Overlay::Overlay(Overlay&&) noexcept = default;
Overlay& Overlay::operator=(Overlay&&) noexcept = default;
Overlay::~Overlay() = default;

bool Overlay::has_text() {
    return false;
}

bool Overlay::draws_anything(const Results& results) const {
    return !results.objects.empty();
}

void Overlay::draw(const Image& frame, const Rect& visible, const Results& results) {
    const Rect area = intersect(visible, {0, 0, frame.size.width, frame.size.height});
    const Transform to_frame{1, 1, static_cast<float>(visible.x), static_cast<float>(visible.y)};
    for (const Object& object : results.objects) {
        const Box box = clip(to_frame(object.box), area);
        if (!box.empty())
            painter_->outline(frame, area, box);
    }
}

} // namespace npu
