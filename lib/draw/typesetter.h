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
/// It is a loadable module, so that only a pipeline that draws text pays for Pango's memory.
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

/// The one symbol that the module exports. The caller owns the result. Throws if there is no font.
extern "C" __attribute__((visibility("default"))) npu::draw::Typesetter*
npu_new_typesetter(const std::string& family);
