#include "draw/typesetter.h"

#include <algorithm>
#include <cmath>

#include <pango/pangocairo.h>

#include "base/handle.h"
#include "npu/error.h"

namespace npu::draw {

namespace {

/// Of the font size, in common sans-serif faces.
constexpr float kCapitalHeight = 0.72F;

/// Centres capitals in the line, whichever fallback fonts the text uses. Scripts that reach higher
/// or lower are moved just enough to fit.
int top_of(PangoLayout* layout, const PangoRectangle& ink, const TextStyle& style) {
    const int baseline = std::lround((style.limit.height + kCapitalHeight * style.font_size) / 2);
    const int centred = baseline - PANGO_PIXELS(pango_layout_get_baseline(layout));
    const int fitted = std::max(-ink.y, std::min(centred, style.limit.height - ink.y - ink.height));
    // A pile of combining marks must not push its letters out of sight.
    return std::min(fitted, centred + style.font_size / 4);
}

Mask rasterize(PangoLayout* layout, int x, int y, Size size) {
    const Handle<cairo_surface_t, cairo_surface_destroy> surface(
        cairo_image_surface_create(CAIRO_FORMAT_A8, size.width, size.height));
    const Handle<cairo_t, cairo_destroy> cairo(cairo_create(surface.get()));
    cairo_move_to(cairo.get(), x, y);
    pango_cairo_show_layout(cairo.get(), layout);
    cairo_surface_flush(surface.get());

    const uint8_t* pixels = cairo_image_surface_get_data(surface.get());
    if (!pixels)
        return {};
    const int stride = cairo_image_surface_get_stride(surface.get());
    Mask mask{size, std::vector<uint8_t>(size.width * size.height)};
    for (int row = 0; row < size.height; ++row)
        std::copy_n(pixels + row * stride, size.width, mask.coverage.data() + row * size.width);

    const auto is_ink = [](uint8_t coverage) { return coverage > 0; };
    const std::vector<uint8_t>& all = mask.coverage;
    if (const auto first = std::find_if(all.begin(), all.end(), is_ink); first != all.end()) {
        mask.blank_above = (first - all.begin()) / size.width;
        mask.blank_below =
            (std::find_if(all.rbegin(), all.rend(), is_ink) - all.rbegin()) / size.width;
    }
    return mask;
}

class PangoTypesetter : public Typesetter {
public:
    explicit PangoTypesetter(const std::string& family) {
        pango_font_description_set_family(font_.get(), family.c_str());
        // Even has_font() needs a size.
        pango_font_description_set_absolute_size(font_.get(), 16 * PANGO_SCALE);

        // Video is not tied to one screen's subpixel order, whatever the desktop's settings say.
        const Handle<cairo_font_options_t, cairo_font_options_destroy> options(
            cairo_font_options_create());
        cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
        cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_SLIGHT);
        pango_cairo_context_set_font_options(context_.get(), options.get());
    }

    bool has_font() const {
        return Handle<PangoFont, g_object_unref>(
                   pango_context_load_font(context_.get(), font_.get())) != nullptr;
    }

    Mask render(std::string_view text, const TextStyle& style) override {
        if (text.empty())
            return {};
        const auto layout = lay_out(text, style);
        PangoRectangle ink;
        PangoRectangle logical;
        pango_layout_get_pixel_extents(layout.get(), &ink, &logical);
        // Pango stretches an ellipsised line to the limit, which would leave a gap in the tab.
        if (pango_layout_is_ellipsized(layout.get()))
            logical = ink;

        // Ink may overhang the line, and a right-to-left line does not start at zero.
        const int left = std::min(ink.x, logical.x);
        const int right = std::max(ink.x + ink.width, logical.x + logical.width);
        return rasterize(layout.get(), -left, top_of(layout.get(), ink, style),
                         {std::min(right - left, style.limit.width), style.limit.height});
    }

private:
    Handle<PangoLayout, g_object_unref> lay_out(std::string_view text, const TextStyle& style) {
        pango_font_description_set_absolute_size(font_.get(), style.font_size * PANGO_SCALE);
        pango_font_description_set_weight(font_.get(),
                                          style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
        const GlibString valid(g_utf8_make_valid(text.data(), text.size()));

        Handle<PangoLayout, g_object_unref> layout(pango_layout_new(context_.get()));
        pango_layout_set_font_description(layout.get(), font_.get());
        pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
        pango_layout_set_width(layout.get(), style.limit.width * PANGO_SCALE);
        pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
        pango_layout_set_text(layout.get(), valid.get(), -1);
        return layout;
    }

    // Pango's default map belongs to one thread, and streaming threads come and go.
    Handle<PangoFontMap, g_object_unref> fonts_{pango_cairo_font_map_new()};
    Handle<PangoContext, g_object_unref> context_{pango_font_map_create_context(fonts_.get())};
    Handle<PangoFontDescription, pango_font_description_free> font_{pango_font_description_new()};
};

} // namespace

} // namespace npu::draw

npu::draw::Typesetter* npu_new_typesetter(const std::string& family) {
    auto typesetter = std::make_unique<npu::draw::PangoTypesetter>(family);
    // Small root file systems often have none, and Pango would draw garbage.
    if (!typesetter->has_font())
        throw npu::Error(npu::Error::Kind::NotFound,
                         "No font is installed. Install one, such as DejaVu Sans.");
    return typesetter.release();
}
