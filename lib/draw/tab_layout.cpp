#include "draw/tab_layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace npu::draw {

namespace {

/// Bounds the memory that rendered text takes.
constexpr int kMaxFontSize = 256;

/// Only so many of the first tabs are avoided, which keeps the time for a crowd linear.
constexpr size_t kAvoidedTabs = 64;

bool is_higher(const Point& a, const Point& b) {
    return a.y < b.y;
}

/// The track's number, and the whole seconds of its longest stay in an area.
std::string figures_of(const Object& object) {
    if (!object.track_id)
        return {};
    std::string figures = '#' + std::to_string(*object.track_id);
    std::chrono::seconds longest{};
    for (const Stay& stay : object.stays)
        longest = std::max(longest, std::chrono::floor<std::chrono::seconds>(stay.dwell));
    if (longest.count() > 0)
        figures += ' ' + std::to_string(longest.count()) + 's';
    return figures;
}

std::string figures_of(const Zone& zone) {
    const std::string totals =
        "in " + std::to_string(zone.in) + "  out " + std::to_string(zone.out);
    return zone.kind == Zone::Kind::Area ? "now " + std::to_string(zone.inside) + "  " + totals
                                         : totals;
}

/// A rotated box has its tab at its top corner, as the upright one's may be far from any line.
Box anchor_of(const Object& object, const Canvas& canvas, const Transform& to_frame) {
    Box box = canvas.from_frame(to_frame(object.box));
    if (object.corners) {
        Quad corners = *object.corners;
        for (Point& corner : corners)
            corner = canvas.from_frame(to_frame.of(corner));
        const float x = std::min_element(corners.begin(), corners.end(), is_higher)->x;
        const Point& left =
            *std::min_element(corners.begin(), corners.end(),
                              [](const Point& a, const Point& b) { return a.x < b.x; });
        const bool is_level = left.y - box.y1 < (x - left.x) / 8;
        if (!is_level && x < box.x2)
            box.x1 = x;
    }
    return box;
}

} // namespace

int suitable_font_size(Size frame) {
    return std::lround(7 + std::sqrt(static_cast<double>(frame.width) * frame.height) / 80);
}

bool has_tabs(const OverlayStyle& style, const Results& results, const std::vector<Note>& status) {
    const bool shows_classes = style.show_labels || style.show_scores;
    const auto has_tab = [&](const Object& object) {
        return shows_classes || (style.show_ids && object.track_id);
    };
    return Typesetter::available() &&
           (!status.empty() || (style.show_zones && !results.zones.empty()) ||
            (shows_classes && !results.classes.empty()) ||
            (style.show_labels && !(results.embeddings.empty() && results.attributes.empty())) ||
            (style.show_boxes &&
             std::any_of(results.objects.begin(), results.objects.end(), has_tab)));
}

void TabLayout::draw(const Canvas& canvas, const Transform& to_frame, const Results& results,
                     const std::vector<Note>& status) {
    if (!has_tabs(style_, results, status) || !prepare_tabs(canvas.area().size()))
        return;

    placed_.clear();
    run_along_bottom(canvas, status);
    stack_in_corner(canvas, results);
    if (style_.show_zones) {
        for (const Zone& zone : results.zones)
            attach_to_zone(canvas, to_frame, zone);
    }
    if (style_.show_boxes)
        attach_to_objects(canvas, to_frame, results.objects);

    for (auto tab = placed_.rbegin(); tab != placed_.rend(); ++tab)
        std::visit([&](const auto& content) { tabs_->draw(canvas, tab->rect, content); },
                   tab->content);
}

bool TabLayout::prepare_tabs(Size frame) {
    if (!std::exchange(looked_for_fonts_, true))
        typesetter_ = Typesetter::create(style_.font);
    if (!typesetter_)
        return false;

    const int wanted = style_.font_size > 0 ? style_.font_size : suitable_font_size(frame);
    const int font_size = std::min(wanted, kMaxFontSize);
    if (!tabs_ || !tabs_->suits(font_size, frame.width))
        tabs_.emplace(*typesetter_, style_, font_size, frame.width);
    return true;
}

/// What does not fit in the line goes on above it.
void TabLayout::run_along_bottom(const Canvas& canvas, const std::vector<Note>& status) {
    const Rect& area = canvas.area();
    const int spacing = tabs_->spacing();
    const int left = area.x + spacing;
    int x = left;
    int bottom = area.y + area.height - spacing;
    for (const Note& note : status) {
        const Size size = tabs_->measure(note);
        if (x > left && x + size.width > area.x + area.width) {
            x = left;
            bottom -= size.height + spacing;
        }
        placed_.push_back(
            {canvas.keep_inside({x, bottom - size.height, size.width, size.height}), note});
        x += size.width + spacing;
    }
}

/// Stacks the results of the whole frame, as many as fit.
void TabLayout::stack_in_corner(const Canvas& canvas, const Results& results) {
    const Rect& area = canvas.area();
    const int spacing = tabs_->spacing();
    const int top = area.y + spacing;
    int y = top;
    const auto add = [&](const auto& content) {
        const Size size = tabs_->measure(content);
        if (size.width == 0)
            return true;
        if (y > top && y + size.height > area.y + area.height)
            return false;
        placed_.push_back(
            {canvas.keep_inside({area.x + spacing, y, size.width, size.height}), content});
        y += size.height + spacing;
        return true;
    };
    for (const Classification& item : results.classes) {
        if (!add(Tabs::Item{&item}))
            return;
    }
    for (const Attribute& attribute : results.attributes) {
        if (!add(&attribute))
            return;
    }
    if (!results.embeddings.empty())
        add(&results.embeddings.back().values);
}

/// It stands on the highest corner, or as near to that as the picture reaches.
void TabLayout::attach_to_zone(const Canvas& canvas, const Transform& to_frame, const Zone& zone) {
    if (zone.points.empty())
        return;
    Point top = canvas.from_frame(to_frame.of(zone.points[0]));
    for (const Point& point : zone.points)
        top = std::min(top, canvas.from_frame(to_frame.of(point)), is_higher);
    const Box corner = clip({top.x, top.y, top.x, top.y}, canvas.area());
    if (std::isnan(corner.x1 + corner.y1))
        return;
    Note note{zone.name, figures_of(zone)};
    const Size size = tabs_->measure(note);
    const Rect below{static_cast<int>(corner.x1), static_cast<int>(corner.y1), size.width,
                     2 * size.height};
    placed_.push_back({free_place(canvas, below, size), std::move(note)});
}

void TabLayout::attach_to_objects(const Canvas& canvas, const Transform& to_frame,
                                  const std::vector<Object>& objects) {
    for (const Object& object : objects) {
        if (const Rect box = canvas.snap(anchor_of(object, canvas, to_frame)); !box.empty())
            attach_to_box(canvas, box, object);
    }
    for (const Object& object : objects)
        attach_to_objects(canvas, to_frame, object.objects);
}

/// Under the object's own tab come the best class of each model that looked inside it, and then its
/// attributes.
void TabLayout::attach_to_box(const Canvas& canvas, const Rect& box, const Object& object) {
    Tabs::Item own{&object, style_.show_ids ? figures_of(object) : ""};
    const Size own_size = tabs_->measure(own);
    if (own_size.width == 0)
        return;
    Rect rect = free_place(canvas, box, own_size);
    placed_.push_back({rect, std::move(own)});

    const auto hang_below = [&](const auto& content) {
        const Size size = tabs_->measure(content);
        if (size.width == 0)
            return;
        rect = canvas.keep_inside({box.x, rect.y + rect.height, size.width, size.height});
        placed_.push_back({rect, content});
    };
    const Classification* before = nullptr;
    for (const Classification& found : object.classes) {
        if (!before || before->stage != found.stage)
            hang_below(Tabs::Item{&found});
        before = &found;
    }
    for (const Attribute& attribute : object.attributes)
        hang_below(&attribute);
}

/// A tab stands on its box. Where the frame's edge or a better tab is in the way, it hangs inside,
/// from the top or else at the bottom.
Rect TabLayout::free_place(const Canvas& canvas, const Rect& box, Size size) const {
    const auto at = [&](int y) { return canvas.keep_inside({box.x, y, size.width, size.height}); };
    const int above = box.y - size.height;
    const std::array<Rect, 3> choices{at(above >= canvas.area().y ? above : box.y), at(box.y),
                                      at(box.y + box.height - size.height)};
    const auto free = std::find_if(choices.begin(), choices.end(),
                                   [&](const Rect& rect) { return is_free(rect); });
    return free != choices.end() ? *free : choices.front();
}

bool TabLayout::is_free(const Rect& rect) const {
    const auto end = placed_.begin() + std::min(placed_.size(), kAvoidedTabs);
    return std::all_of(placed_.begin(), end,
                       [&](const PlacedTab& tab) { return intersect(tab.rect, rect).empty(); });
}

} // namespace npu::draw
