#pragma once

#include <optional>
#include <vector>

#include "draw/canvas.h"
#include "draw/label_cache.h"
#include "draw/overlay.h"
#include "npu/results.h"

namespace npu::draw {

/// Measures and draws tabs, the coloured plates that carry text, for one font size and frame width.
/// Their sizes are even, so that they cover whole chroma samples.
class Tabs {
public:
    struct Item {
        /// Its name is its label, or its score if the style has no labels.
        enum class Part { All, Name, Figures };

        const Classification* found;
        std::string figures{}; ///< ASCII, between the label and the score.
        Part part = Part::All;
    };

    /// `typesetter` must outlive this.
    Tabs(Typesetter& typesetter, const OverlayStyle& style, int font_size, int frame_width);

    /// Whether one made for these would draw the same.
    bool suits(int font_size, int frame_width) const;

    /// Between tabs in a stack, and between the stack and the frame's edge.
    int spacing() const;

    /// A label and a score, as far as the style shows them. With no text at all the size is zero.
    Size measure(const Item& item);
    void draw(const Canvas& canvas, const Rect& tab, const Item& item);

    Size measure(const Note& note);
    void draw(const Canvas& canvas, const Rect& tab, const Note& note);

    Size measure(const Attribute* attribute);
    void draw(const Canvas& canvas, const Rect& tab, const Attribute* attribute);

    /// The length of the vector and a strip of bars.
    Size measure(const std::vector<float>* embedding);
    void draw(const Canvas& canvas, const Rect& tab, const std::vector<float>* embedding);

private:
    int room_for_label() const;
    Size size_for(const Mask& name, std::string_view figures, const Mask& score);
    void write(const Canvas& canvas, const Rect& tab, Color color, const Mask& name,
               std::string_view figures, const Mask& score);
    const Mask& glyph_of(char character);
    const Mask& label_of(const Item& item);
    const Mask& label_of(const std::vector<float>& embedding);
    const Mask& score_of(const Item& item) const;

    int font_size_;
    int height_;
    int padding_;
    int max_width_;
    bool shows_labels_;
    std::vector<Mask> scores_; ///< 0% to 100%, or none if scores are hidden.
    LabelCache labels_;
    Typesetter& typesetter_;
    /// Figures are set from these, as they seldom repeat as a whole.
    std::vector<std::optional<Mask>> characters_;
};

} // namespace npu::draw
