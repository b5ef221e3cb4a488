#pragma once

#include <variant>

#include "draw/tabs.h"

namespace npu::draw {

/// Finds a place for each tab of a frame, and draws them. It serves one style.
class TabLayout {
public:
    explicit TabLayout(OverlayStyle style) : style_(std::move(style)) {}

    void draw(const Canvas& canvas, const Transform& to_frame, const Results& results,
              const std::vector<Note>& status);

private:
    using Content = std::variant<Tabs::Item, Note, const Attribute*, const std::vector<float>*>;

    struct PlacedTab {
        Rect rect;
        Content content;
    };

    /// False if there is no font to draw them with.
    bool prepare_tabs(Size frame);
    void run_along_bottom(const Canvas& canvas, const std::vector<Note>& status);
    void stack_in_corner(const Canvas& canvas, const Results& results);
    void attach_to_zone(const Canvas& canvas, const Transform& to_frame, const Zone& zone);
    void attach_to_objects(const Canvas& canvas, const Transform& to_frame,
                           const std::vector<Object>& objects);
    void attach_to_box(const Canvas& canvas, const Rect& box, const Object& object);
    Rect free_place(const Canvas& canvas, const Rect& box, Size size) const;
    bool is_free(const Rect& rect) const;

    OverlayStyle style_;
    bool looked_for_fonts_ = false; ///< It is slow, so it waits until there is text to draw.
    std::unique_ptr<Typesetter> typesetter_;
    std::optional<Tabs> tabs_;
    std::vector<PlacedTab> placed_; ///< Topmost first. A member, to keep its capacity.
};

/// Whether a frame with these results has any tab.
bool has_tabs(const OverlayStyle& style, const Results& results, const std::vector<Note>& status);

/// 9 pixels at 160x120, 14 at 640x480, 25 at 1080p and 79 at 8K.
int suitable_font_size(Size frame);

} // namespace npu::draw
