#include "base/element.h"

#include <utility>

#include <gst/base/gstbasesink.h>
#include <gst/base/gstbasesrc.h>

#include "base/handle.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

GQuark key() {
    static const GQuark quark = g_quark_from_static_string("gst-npu");
    return quark;
}

const ElementType& type_of(GType type) {
    return *static_cast<const ElementType*>(g_type_get_qdata(type, key()));
}

std::pair<GQuark, int> domain_and_code(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception)) {
        switch (error->kind()) {
        case Error::Kind::NotFound:
            return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
        case Error::Kind::Model:
            return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ};
        case Error::Kind::Settings:
            return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
        case Error::Kind::Write:
            return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE};
        case Error::Kind::Runtime:
            break;
        }
    }
    return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED};
}

/// What a report from the field would otherwise lack.
std::string circumstances_of(GstElement* element) {
    const Ref<GstPad> sink(gst_element_get_static_pad(element, "sink"));
    const MiniRef<GstCaps> caps(sink ? gst_pad_get_current_caps(sink.get()) : nullptr);
    return concat("gst-npu ", NPU_VERSION, " on ", GlibString(gst_version_string()).get(),
                  ", with ",
                  caps ? GlibString(gst_caps_to_string(caps.get())).get() : "no caps yet");
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
    type_of(spec->owner_type).properties[id - 1].set(Element::of<Element>(object), spec, value);
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* spec) {
    type_of(spec->owner_type).properties[id - 1].get(Element::of<Element>(object), spec, value);
}

void init_class(gpointer klass, gpointer) {
    const ElementType& type = type_of(G_TYPE_FROM_CLASS(klass));
    auto* object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    guint id = 0;
    for (const Property& property : type.properties)
        g_object_class_install_property(object_class, ++id, property.make_spec());

    auto* element_class = GST_ELEMENT_CLASS(klass);
    gst_element_class_set_static_metadata(element_class, type.long_name, type.classification,
                                          type.description, "The gst-npu developers");
    const auto add_pad = [&](const char* name, GstPadDirection direction, MiniRef<GstCaps> caps) {
        GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
        gst_element_class_add_pad_template(
            element_class, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
    };
    if (!g_type_is_a(type.parent, GST_TYPE_BASE_SRC))
        add_pad("sink", GST_PAD_SINK, type.caps());
    if (!g_type_is_a(type.parent, GST_TYPE_BASE_SINK))
        add_pad("src", GST_PAD_SRC, type.output_caps ? type.output_caps() : type.caps());
    if (type.init_class)
        type.init_class(element_class);
}

void init_instance(GTypeInstance* instance, gpointer klass) {
    auto state = type_of(G_TYPE_FROM_CLASS(klass)).create(GST_ELEMENT(instance));
    g_object_set_qdata_full(G_OBJECT(instance), key(), state.release(),
                            [](gpointer owned) { delete static_cast<Element*>(owned); });
}

} // namespace

Element::Element(GstElement* element)
    : element_(element), category_(type_of(G_OBJECT_TYPE(element)).category) {}

Element& Element::state_of(void* object) {
    return *static_cast<Element*>(g_object_get_qdata(static_cast<GObject*>(object), key()));
}

void Element::fail(const std::exception& error) {
    const std::lock_guard lock(failing_);
    if (failed_ || std::exchange(is_posting_error_, true))
        return;
    const auto [domain, code] = domain_and_code(error);
    gst_element_message_full(
        element_, GST_MESSAGE_ERROR, domain, code, g_utf8_make_valid(error.what(), -1),
        g_strdup(circumstances_of(element_).c_str()), __FILE__, GST_FUNCTION, __LINE__);
    is_posting_error_ = false;
    failed_ = true;
}

std::vector<Listed::Type>& Listed::all() {
    static std::vector<Type> types;
    return types;
}

bool register_element(GstPlugin* plugin, const ElementType& type) {
    GST_DEBUG_CATEGORY_INIT(type.category, type.name, 0, type.description);
    GTypeQuery parent;
    g_type_query(type.parent, &parent);
    const GType id =
        g_type_register_static_simple(type.parent, type.type_name, parent.class_size, init_class,
                                      parent.instance_size, init_instance, GTypeFlags());
    g_type_set_qdata(id, key(), const_cast<ElementType*>(&type));
    return gst_element_register(plugin, type.name, GST_RANK_NONE, id);
}

} // namespace npu::gst
