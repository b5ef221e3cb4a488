#include "draw/tabs.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/text.h"
#include "results/attributes.h"

namespace npu::draw {

namespace {

/// Holds about 2000 labels at 1080p and 200 at 8K.
constexpr size_t kCacheBytes = 8 << 20;

constexpr Color kEmbeddingBars{34, 216, 245};

const Mask kNoText;

int even(int length) {
    return length + length % 2;
}

int max_tab_width(int font_size, int frame_width) {
    constexpr int kLongestInEms = 20;
    return std::min(kLongestInEms * font_size, frame_width - frame_width % 2);
}

/// Samples the vector at even intervals. Bars rise and fall from the middle, and the longest fills
/// its half, so that normalised and raw vectors look alike.
void draw_bars(const Canvas& canvas, const Rect& strip, int pitch,
               const std::vector<float>& values) {
    const int count = std::min<size_t>(strip.width / pitch, values.size());
    const auto value = [&](int bar) {
        const float sample = values[bar * values.size() / count];
        return std::isfinite(sample) ? sample : 0;
    };
    float peak = 0;
    for (int bar = 0; bar < count; ++bar)
        peak = std::max(peak, std::abs(value(bar)));

    const int half = strip.height / 2;
    for (int bar = 0; bar < count; ++bar) {
        const float share = peak > 0 ? std::abs(value(bar)) / peak : 0;
        const int length = std::max<int>(1, std::lround(share * half));
        const int y = strip.y + half - (value(bar) > 0 ? length : 0);
        canvas.fill(
            {strip.x + bar * strip.width / count, y, strip.width / count - pitch / 3, length},
            kEmbeddingBars);
    }
}

std::string words_of(const Attribute& attribute) {
    const auto* text = std::get_if<std::string>(&attribute.value);
    return text ? attribute.name + ": " + *text : attribute.name + ":";
}

/// Numbers seldom repeat, so they stay out of the cache of labels.
std::string figures_of(const Attribute& attribute) {
    return std::holds_alternative<std::string>(attribute.value) ? "" : value_text(attribute);
}

TextStyle regular_style(int font_size, int height) {
    return {font_size, {4 * font_size, height}, false};
}

/// All at once, so that no later frame waits for a score that it is the first to have.
std::vector<Mask> render_scores(Typesetter& typesetter, const TextStyle& style) {
    std::vector<Mask> scores;
    for (int percent = 0; percent <= 100; ++percent)
        scores.push_back(typesetter.render(concat(percent, '%'), style));
    return scores;
}

} // namespace

Tabs::Tabs(Typesetter& typesetter, const OverlayStyle& style, int font_size, int frame_width)
    : font_size_(font_size), height_(even(font_size * 7 / 5)), padding_((font_size + 1) / 3),
      max_width_(max_tab_width(font_size, frame_width)), shows_labels_(style.show_labels),
      scores_(style.show_scores ? render_scores(typesetter, regular_style(font_size, height_))
                                : std::vector<Mask>()),
      labels_(typesetter, {font_size, {room_for_label(), height_}, true}, kCacheBytes),
      typesetter_(typesetter), characters_(UINT8_MAX + 1) {}

int Tabs::room_for_label() const {
    const int for_score = scores_.empty() ? 0 : scores_.back().size.width + padding_;
    return std::max(max_width_ - 2 * padding_ - for_score, font_size_);
}

bool Tabs::suits(int font_size, int frame_width) const {
    return font_size == font_size_ && max_tab_width(font_size, frame_width) == max_width_;
}

int Tabs::spacing() const {
    return even(font_size_ / 6 + 1);
}

Size Tabs::measure(const Item& item) {
    return size_for(label_of(item), item.figures, score_of(item));
}

void Tabs::draw(const Canvas& canvas, const Rect& tab, const Item& item) {
    write(canvas, tab, class_color(item.found->class_id, canvas.model(), item.found->label),
          label_of(item), item.figures, score_of(item));
}

Size Tabs::measure(const Note& note) {
    return size_for(labels_.get(note.name), note.figures, kNoText);
}

void Tabs::draw(const Canvas& canvas, const Rect& tab, const Note& note) {
    write(canvas, tab, kSlate, labels_.get(note.name), note.figures, kNoText);
}

Size Tabs::measure(const Attribute* attribute) {
    if (!shows_labels_)
        return {};
    return size_for(labels_.get(words_of(*attribute)), figures_of(*attribute), kNoText);
}

void Tabs::draw(const Canvas& canvas, const Rect& tab, const Attribute* attribute) {
    write(canvas, tab, kSlate, labels_.get(words_of(*attribute)), figures_of(*attribute), kNoText);
}

Size Tabs::measure(const std::vector<float>* embedding) {
    if (!shows_labels_ || embedding->empty())
        return {};
    return {even(label_of(*embedding).size.width + 2 * padding_), even(2 * height_ + padding_)};
}

void Tabs::draw(const Canvas& canvas, const Rect& tab, const std::vector<float>* embedding) {
    write(canvas, tab, kSlate, label_of(*embedding), {}, kNoText);
    draw_bars(canvas, {tab.x + padding_, tab.y + height_, tab.width - 2 * padding_, height_},
              std::max(3, font_size_ / 4), *embedding);
}

Size Tabs::size_for(const Mask& name, std::string_view figures, const Mask& score) {
    int figures_width = 0;
    for (const char character : figures)
        figures_width += glyph_of(character).size.width;
    int width = 0;
    for (const int part : {name.size.width, figures_width, score.size.width})
        width += part > 0 ? part + padding_ : 0;
    return width > 0 ? Size{even(width + padding_), height_} : Size{};
}

void Tabs::write(const Canvas& canvas, const Rect& tab, Color color, const Mask& name,
                 std::string_view figures, const Mask& score) {
    const Paint paper = canvas.mix(color);
    const Paint ink = canvas.mix(contrasting(color));
    canvas.fill(tab, paper);
    int x = tab.x + padding_;
    canvas.write(name, x, tab.y, ink, paper);
    x += name.size.width > 0 ? name.size.width + padding_ : 0;
    for (const char character : figures) {
        const Mask& glyph = glyph_of(character);
        canvas.write(glyph, x, tab.y, ink, paper);
        x += glyph.size.width;
    }
    canvas.write(score, tab.x + tab.width - padding_ - score.size.width, tab.y, ink, paper);
}

const Mask& Tabs::glyph_of(char character) {
    std::optional<Mask>& glyph = characters_[static_cast<uint8_t>(character)];
    if (!glyph)
        glyph = typesetter_.render({&character, 1}, regular_style(font_size_, height_));
    return *glyph;
}

const Mask& Tabs::label_of(const Item& item) {
    if (!shows_labels_ || item.part == Item::Part::Figures)
        return kNoText;
    if (!item.found->label.empty())
        return labels_.get(item.found->label);
    std::array<char, 32> text;
    std::snprintf(text.data(), text.size(), "class %d", item.found->class_id);
    return labels_.get(text.data());
}

const Mask& Tabs::label_of(const std::vector<float>& embedding) {
    std::array<char, 48> text;
    std::snprintf(text.data(), text.size(), "embedding, %zu values", embedding.size());
    return labels_.get(text.data());
}

const Mask& Tabs::score_of(const Item& item) const {
    if (item.part == Item::Part::Figures || (item.part == Item::Part::Name && shows_labels_))
        return kNoText;
    // A logit or a NaN is no percentage, and showing it as 0% or 100% would mislead.
    const float percent = item.found->score * 100 + 0.5F;
    return percent >= 0 && percent < scores_.size() ? scores_[static_cast<int>(percent)] : kNoText;
}

} // namespace npu::draw
