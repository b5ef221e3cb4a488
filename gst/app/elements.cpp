#include "app/elements.h"

#include <algorithm>

#include <dlfcn.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::app {

using gst::collect;

namespace {

template <typename Condition>
Elements only(Elements elements, Condition holds) {
    const auto fails = [&](const Ref<GstElement>& element) { return !holds(element.get()); };
    elements.erase(std::remove_if(elements.begin(), elements.end(), fails), elements.end());
    return elements;
}

bool feeds_ours(GstElement* element) {
    for (const auto& pad : src_pads_of(element)) {
        const Ref<GstPad> peer(gst_pad_get_peer(pad.get()));
        const Ref<GstElement> next(peer ? gst_pad_get_parent_element(peer.get()) : nullptr);
        if (next && (is_ours(GST_OBJECT(next.get())) || feeds_ours(next.get())))
            return true;
    }
    return false;
}

std::string names_of(const Elements& elements) {
    std::vector<std::string_view> names;
    for (const auto& element : elements)
        names.emplace_back(GST_OBJECT_NAME(element.get()));
    std::sort(names.begin(), names.end());
    return join(names, ", ");
}

GParamSpec* writable_property(GstElement* element, const std::string& name) {
    guint count = 0;
    const Handle<GParamSpec*, g_free> specs(
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count));
    std::vector<const char*> names;
    for (GParamSpec* spec : std::vector(specs.get(), specs.get() + count)) {
        if (!(spec->flags & G_PARAM_WRITABLE) || (spec->flags & G_PARAM_CONSTRUCT_ONLY) ||
            spec->owner_type == GST_TYPE_OBJECT)
            continue;
        if (same_name(name, spec->name))
            return spec;
        names.push_back(spec->name);
    }
    throw Error(Error::Kind::Settings, GST_OBJECT_NAME(element), " has no property \"", name,
                "\". Use one of ", join(names, ", "), ".");
}

void load_own_plugin() {
    if (Ref<GstElementFactory>(gst_element_factory_find("npuinfer")))
        return;
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(load_own_plugin), &self);
    const std::string path = folder_of(self.dli_fname) + "/gstreamer-1.0/libgstnpu.so";
    GlibError error;
    if (!Ref<GstPlugin>(gst_plugin_load_file(path.c_str(), error.out())))
        throw Error(Error::Kind::NotFound, "Cannot load the gst-npu plugin: ", error->message,
                    ". Put its folder in GST_PLUGIN_PATH.");
}

std::string advice_on(GstElement* element, GParamSpec* spec) {
    if (G_IS_PARAM_SPEC_FLOAT(spec))
        return concat("Use a number from ", G_PARAM_SPEC_FLOAT(spec)->minimum, " to ",
                      G_PARAM_SPEC_FLOAT(spec)->maximum, ", with a point for decimals.");
    if (G_IS_PARAM_SPEC_INT(spec))
        return concat("Use a whole number from ", G_PARAM_SPEC_INT(spec)->minimum, " to ",
                      G_PARAM_SPEC_INT(spec)->maximum, ".");
    return concat("gst-inspect-1.0 ", factory_of(element), " shows what it takes.");
}

} // namespace

void init_gstreamer() {
    [[maybe_unused]] static const bool done = [] {
        gst_init(nullptr, nullptr);
        load_own_plugin();
        return true;
    }();
}

bool is_ours(GstObject* object) {
    return object && g_str_has_prefix(G_OBJECT_TYPE_NAME(object), "GstNpu");
}

bool is_source(GstElement* element) {
    // Some sinks that are bins, such as rtspclientsink, have sources inside.
    return GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SOURCE) && element->numsinkpads == 0;
}

Ref<GstElement> outermost(GstObject* object) {
    Ref<GstObject> child;
    Ref<GstObject> current = object ? another_ref(object) : nullptr;
    while (GstObject* parent = current ? gst_object_get_parent(current.get()) : nullptr) {
        child = std::move(current);
        current.reset(parent);
    }
    return Ref<GstElement>(GST_IS_ELEMENT(child.get()) ? GST_ELEMENT(child.release()) : nullptr);
}

Elements children_of(GstElement* bin) {
    return collect<GstElement>(gst_bin_iterate_elements(GST_BIN(bin)));
}

Elements elements_in(GstElement* pipeline, std::string_view factory) {
    return only(
        collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(pipeline))),
        [&](GstElement* element) { return factory.empty() || factory_of(element) == factory; });
}

Elements sources_of(GstElement* pipeline) {
    return only(children_of(pipeline), is_source);
}

Elements last_of_ours(GstElement* pipeline) {
    return only(children_of(pipeline), [](GstElement* element) {
        return is_ours(GST_OBJECT(element)) && !feeds_ours(element);
    });
}

std::vector<Ref<GstPad>> src_pads_of(GstElement* element) {
    return collect<GstPad>(gst_element_iterate_src_pads(element));
}

std::vector<Ref<GstPad>> sink_pads_of(GstElement* element) {
    return collect<GstPad>(gst_element_iterate_sink_pads(element));
}

GstElement* find_element(GstElement* pipeline, const std::string& name) {
    const Ref<GstElement> found(gst_bin_get_by_name(GST_BIN(pipeline), name.c_str()));
    if (!found)
        throw Error(Error::Kind::Settings, "The launch line has no element named \"", name,
                    "\". Give one name=", name, ", or use one of ", names_of(children_of(pipeline)),
                    ".");
    return found.get();
}

GstElement* choose(const Elements& candidates, const std::string& name, std::string_view what) {
    if (candidates.empty())
        throw Error(Error::Kind::Settings, "The launch line has no ", what, ". Add one.");
    for (const auto& element : candidates) {
        if (name.empty() ? candidates.size() == 1 : name == GST_OBJECT_NAME(element.get()))
            return element.get();
    }
    throw Error(Error::Kind::Settings, "Name the ", what, " that is meant, as one of ",
                names_of(candidates), ".");
}

void set_property(GstElement* element, const std::string& property, const std::string& text) {
    GParamSpec* spec = writable_property(element, property);
    if ((spec->flags & GST_PARAM_MUTABLE_READY) && GST_STATE(element) > GST_STATE_READY)
        throw Error(Error::Kind::Settings, spec->name, " of ", GST_OBJECT_NAME(element),
                    " cannot change while it plays. Set it before the start.");

    GValue value = G_VALUE_INIT;
    const Handle<GValue, g_value_unset> owned(g_value_init(&value, spec->value_type));
    const auto read = [&](const std::string& words) {
        return gst_value_deserialize(&value, words.c_str());
    };
    const bool is_choice = G_VALUE_HOLDS_ENUM(&value) || G_VALUE_HOLDS_FLAGS(&value);
    if (G_VALUE_HOLDS_STRING(&value))
        g_value_set_string(&value, text.c_str());
    else if (text.empty() || !(read(text) || (is_choice && read(lower_case(text)))) ||
             g_param_value_validate(spec, &value))
        throw Error(Error::Kind::Settings, spec->name, " of ", GST_OBJECT_NAME(element),
                    " cannot be \"", text, "\". ", advice_on(element, spec));
    g_object_set_property(G_OBJECT(element), spec->name, &value);
}

std::string string_property(GstElement* element, const char* property) {
    const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), property);
    char* text = nullptr;
    if (spec && spec->value_type == G_TYPE_STRING)
        g_object_get(element, property, &text, nullptr);
    const GlibString owned(text);
    return text ? text : "";
}

int64_t number_property(GstElement* element, const char* property) {
    const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), property);
    GValue value = G_VALUE_INIT;
    g_value_init(&value, G_TYPE_INT64);
    if (spec && g_value_type_transformable(spec->value_type, G_TYPE_INT64))
        g_object_get_property(G_OBJECT(element), property, &value);
    return g_value_get_int64(&value);
}

} // namespace npu::app
