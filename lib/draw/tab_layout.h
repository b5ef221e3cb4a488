#pragma once

#include <variant>

#include "draw/crowding.h"
#include "draw/shapes.h"
#include "draw/tab_space.h"
#include "draw/tabs.h"

namespace npu::draw {

/// Finds a place for each tab of a frame, and draws them. It serves one style.
class TabLayout {
public:
    explicit TabLayout(OverlayStyle style) : style_(std::move(style)) {}

    /// `shapes` has drawn the zones, whose arrows stay uncovered.
    void draw(const Canvas& canvas, const Transform& to_frame, const Shapes& shapes,
              const Results& results, const std::vector<Note>& status);

private:
    using Content = std::variant<Tabs::Item, Note, const Attribute*, const std::vector<float>*>;

    struct PlacedTab {
        Rect rect;
        Content content;
        Tabs* tabs;
    };

    /// An object that gets a tab.
    struct Subject {
        const Object* object;
        Rect box;
        Tabs::Item item;
        Size size; ///< Of its whole tab.
        bool is_dwarfed;
    };

    /// False if there is no font to draw them with.
    bool prepare_tabs(Size frame);
    Tabs& small_tabs();
    void put(const Rect& rect, Content content, Tabs& tabs);
    void run_along_bottom(const Canvas& canvas, const std::vector<Note>& status);
    void stack_in_corner(const Canvas& canvas, const Results& results);
    void attach_to_zone(const Canvas& canvas, const Transform& to_frame, const Zone& zone);
    void find_subjects(const Canvas& canvas, const Transform& to_frame,
                       const std::vector<Object>& objects);
    void attach_to_subjects(const Canvas& canvas);
    void attach_whole(const Canvas& canvas, Subject& subject);
    void attach_brief(const Canvas& canvas, const Subject& subject);

    OverlayStyle style_;
    bool looked_for_fonts_ = false; ///< It is slow, so it waits until there is text to draw.
    std::unique_ptr<Typesetter> typesetter_;
    std::optional<Tabs> tabs_;
    std::optional<Tabs> small_tabs_; ///< Made when they are first needed.
    int small_font_size_ = 0;
    int frame_width_ = 0;
    Crowding crowding_;
    // Members, to keep their capacity.
    TabSpace space_;
    std::vector<Subject> subjects_;
    std::vector<PlacedTab> placed_; ///< Topmost first.
};

/// Whether a frame with these results has any tab.
bool has_tabs(const OverlayStyle& style, const Results& results, const std::vector<Note>& status);

/// 9 pixels at 160x120, 14 at 640x480, 25 at 1080p and 79 at 8K.
int suitable_font_size(Size frame);

} // namespace npu::draw
