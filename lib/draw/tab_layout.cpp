#include "draw/tab_layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace npu::draw {

namespace {

/// Bounds the memory that rendered text takes.
constexpr int kMaxFontSize = 256;

/// Smaller text cannot be read.
constexpr int kLeastFontSize = 9;
/// A zone's tab is small unless this many would fit across the frame.
constexpr int kZoneTabsAcross = 4;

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
        figures += "  " + std::to_string(longest.count()) + 's';
    return figures;
}

std::string figures_of(const Zone& zone) {
    if (zone.kind == Zone::Kind::Ignored)
        return "ignored";
    const std::string totals =
        "in " + std::to_string(zone.in) + "  out " + std::to_string(zone.out);
    return zone.kind == Zone::Kind::Area ? "now " + std::to_string(zone.inside) + "  " + totals
                                         : totals;
}

/// The best class of each model that looked inside it, and then its attributes.
template <typename Visit>
void for_each_finding(const Object& object, const Visit& visit,
                      Tabs::Item::Part part = Tabs::Item::Part::All) {
    const Classification* before = nullptr;
    for (const Classification& found : object.classes) {
        if (!before || before->stage != found.stage)
            visit(Tabs::Item{&found, {}, part});
        before = &found;
    }
    for (const Attribute& attribute : object.attributes)
        visit(&attribute);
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

void TabLayout::draw(const Canvas& canvas, const Transform& to_frame, const Shapes& shapes,
                     const Results& results, const std::vector<Note>& status) {
    if (!has_tabs(style_, results, status) || !prepare_tabs(canvas.area().size()))
        return;

    placed_.clear();
    subjects_.clear();
    space_.clear();
    run_along_bottom(canvas, status);
    stack_in_corner(canvas, results);
    if (style_.show_zones) {
        for (const Zone& zone : results.zones) {
            if (const Box arrow = shapes.arrow_bounds(zone); !arrow.empty())
                space_.take(canvas.snap(canvas.from_frame(arrow)));
        }
        // Before the objects are known, so that these tabs stand still.
        for (const Zone& zone : results.zones)
            attach_to_zone(canvas, to_frame, zone);
    }
    if (style_.show_boxes)
        find_subjects(canvas, to_frame, results.objects);
    attach_to_subjects(canvas);

    for (auto tab = placed_.rbegin(); tab != placed_.rend(); ++tab)
        std::visit([&](const auto& content) { tab->tabs->draw(canvas, tab->rect, content); },
                   tab->content);
}

bool TabLayout::prepare_tabs(Size frame) {
    if (!std::exchange(looked_for_fonts_, true))
        typesetter_ = Typesetter::create(style_.font);
    if (!typesetter_)
        return false;

    const int wanted = style_.font_size > 0 ? style_.font_size : suitable_font_size(frame);
    const int font_size = std::min(wanted, kMaxFontSize);
    if (tabs_ && tabs_->suits(font_size, frame.width))
        return true;
    tabs_.emplace(*typesetter_, style_, font_size, frame.width);
    small_tabs_.reset();
    small_font_size_ = std::max(font_size * 4 / 5, kLeastFontSize);
    frame_width_ = frame.width;
    return true;
}

Tabs& TabLayout::small_tabs() {
    if (style_.font_size > 0)
        return *tabs_;
    if (!small_tabs_) {
        OverlayStyle style = style_;
        style.show_scores &= !style.show_labels;
        small_tabs_.emplace(*typesetter_, style, small_font_size_, frame_width_);
    }
    return *small_tabs_;
}

void TabLayout::put(const Rect& rect, Content content, Tabs& tabs) {
    space_.take(rect);
    placed_.push_back({rect, std::move(content), &tabs});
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
        put(canvas.keep_inside({x, bottom - size.height, size.width, size.height}), note, *tabs_);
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
        put(canvas.keep_inside({area.x + spacing, y, size.width, size.height}), content, *tabs_);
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

/// It hangs from the lowest corner, or as near to that as the picture reaches. Those who stand in
/// the zone rise above it, so this hides few of them.
void TabLayout::attach_to_zone(const Canvas& canvas, const Transform& to_frame, const Zone& zone) {
    if (zone.points.empty())
        return;
    Point low = canvas.from_frame(to_frame.of(zone.points[0]));
    for (const Point& point : zone.points) {
        const Point next = canvas.from_frame(to_frame.of(point));
        if (next.y > low.y || (next.y == low.y && next.x < low.x))
            low = next;
    }
    const Box corner = clip({low.x, low.y, low.x, low.y}, canvas.area());
    if (std::isnan(corner.x1 + corner.y1))
        return;
    Note note{zone.name, figures_of(zone)};
    const bool is_bulky = tabs_->measure(note).width > canvas.area().width / kZoneTabsAcross;
    Tabs& tabs = is_bulky || zone.kind == Zone::Kind::Ignored ? small_tabs() : *tabs_;
    const Size size = tabs.measure(note);
    const Rect below{static_cast<int>(corner.x1),
                     static_cast<int>(corner.y1) + tabs.spacing() + size.height, 0, 0};
    put(space_.place(canvas, below, size).rect, std::move(note), tabs);
}

void TabLayout::find_subjects(const Canvas& canvas, const Transform& to_frame,
                              const std::vector<Object>& objects) {
    for (const Object& object : objects) {
        const Rect box = canvas.snap(anchor_of(object, canvas, to_frame));
        if (box.empty())
            continue;
        space_.spare(box);
        Tabs::Item item{&object, style_.show_ids ? figures_of(object) : ""};
        if (const Size size = tabs_->measure(item); size.width > 0)
            subjects_.push_back({&object, box, std::move(item), size,
                                 crowding_.note(object.track_id, box.size(), size)});
    }
    for (const Object& object : objects)
        find_subjects(canvas, to_frame, object.objects);
}

void TabLayout::attach_to_subjects(const Canvas& canvas) {
    const bool is_crowd = crowding_.end_frame() && style_.brief_labels;
    for (Subject& subject : subjects_) {
        if (is_crowd && subject.is_dwarfed)
            attach_brief(canvas, subject);
        else
            attach_whole(canvas, subject);
    }
}

void TabLayout::attach_whole(const Canvas& canvas, Subject& subject) {
    Rect rect = space_.place(canvas, subject.box, subject.size).rect;
    put(rect, std::move(subject.item), *tabs_);
    for_each_finding(*subject.object, [&](const auto& content) {
        const Size size = tabs_->measure(content);
        if (size.width == 0)
            return;
        rect = canvas.keep_inside({rect.x, rect.y + rect.height, size.width, size.height});
        put(rect, content, *tabs_);
    });
}

/// Its id or else its class, and what else was found of it, as one stack beside it. With no room
/// for that, it gets none.
void TabLayout::attach_brief(const Canvas& canvas, const Subject& subject) {
    Tabs& tabs = small_tabs();
    Tabs::Item own = subject.item;
    own.part = own.figures.empty() ? Tabs::Item::Part::Name : Tabs::Item::Part::Figures;
    const auto for_each_tab = [&](const auto& visit) {
        visit(own);
        for_each_finding(*subject.object, visit, Tabs::Item::Part::Name);
    };
    Size stack;
    for_each_tab([&](const auto& content) {
        const Size size = tabs.measure(content);
        stack = {std::max(stack.width, size.width), stack.height + size.height};
    });
    const TabSpace::Place place = space_.place(canvas, subject.box, stack);
    if (!place.is_free)
        return;
    int y = place.rect.y;
    for_each_tab([&](const auto& content) {
        if (const Size size = tabs.measure(content); size.width > 0) {
            put({place.rect.x, y, size.width, size.height}, content, tabs);
            y += size.height;
        }
    });
}

} // namespace npu::draw
