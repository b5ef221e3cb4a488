#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "draw/mask.h"

namespace npu::draw {

struct TextStyle {
    int font_size = 0; ///< Pixels.
    Size limit;        ///< Every mask has this height. Wider text is ellipsised.
    bool bold = false;
};

/// Renders single lines of plain text. It is slow, so callers keep what it returns.
class Typesetter {
public:
    virtual ~Typesetter() = default;

    /// False in a build without Pango.
    static bool available();

    /// Null unless available(), and on a system with no font at all.
    static std::unique_ptr<Typesetter> create(const std::string& family);

    virtual Mask render(std::string_view text, const TextStyle& style) = 0;
};

} // namespace npu::draw
