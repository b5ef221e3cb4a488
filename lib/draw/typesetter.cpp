#include "draw/typesetter.h"

#include <glib.h>

#include "base/file.h"
#include "base/shared_library.h"
#include "npu/error.h"

namespace npu::draw {

namespace {

std::string pango_module() {
    return module_path("draw/libpango-typesetter.so");
}

} // namespace

bool Typesetter::available() {
    static const bool is_built = file_exists(pango_module());
    return is_built;
}

std::unique_ptr<Typesetter> Typesetter::create(const std::string& family) {
    if (!available())
        return nullptr;
    try {
        const SharedLibrary module(pango_module(), "Install Pango.");
        return std::unique_ptr<Typesetter>(
            module.function<decltype(npu_new_typesetter)>("npu_new_typesetter")(family));
    } catch (const Error& error) {
        g_message("Labels are not drawn. %s", error.what());
        return nullptr;
    }
}

} // namespace npu::draw
