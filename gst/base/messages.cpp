#include "base/messages.h"

#include <memory>

#include "base/handles.h"

namespace npu::gst {

namespace {

Handle<GError, g_error_free> to_error(GstResourceError code, const std::string& text) {
    const GlibString valid(g_utf8_make_valid(text.c_str(), -1));
    return Handle<GError, g_error_free>(g_error_new_literal(GST_RESOURCE_ERROR, code, valid.get()));
}

} // namespace

void post_warning(GstElement* element, const std::string& text, GstResourceError code) {
    gst_element_post_message(
        element, gst_message_new_warning(GST_OBJECT(element), to_error(code, text).get(), nullptr));
}

void post_info(GstElement* element, const std::string& text) {
    const auto info = to_error(GST_RESOURCE_ERROR_SETTINGS, text);
    // Of an info message, gst-launch-1.0 prints only the debug text.
    gst_element_post_message(element,
                             gst_message_new_info(GST_OBJECT(element), info.get(), info->message));
}

std::function<void(const std::string&)> warner_for(GstElement* element) {
    const std::shared_ptr<GWeakRef> weak(new GWeakRef, [](GWeakRef* ended) {
        g_weak_ref_clear(ended);
        delete ended;
    });
    g_weak_ref_init(weak.get(), element);
    return [weak](const std::string& text) {
        if (const Ref<GstElement> alive{static_cast<GstElement*>(g_weak_ref_get(weak.get()))})
            post_warning(alive.get(), text);
    };
}

} // namespace npu::gst
