// What gst-inspect-1.0 shows, and the states of each element on its own.

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

std::vector<std::string> element_names() {
    const Handle<GList, gst_plugin_feature_list_free> features(
        gst_registry_get_feature_list_by_plugin(gst_registry_get(), "npu"));
    std::vector<std::string> names;
    for (const GList* feature = features.get(); feature; feature = feature->next)
        names.emplace_back(GST_OBJECT_NAME(feature->data));
    std::sort(names.begin(), names.end());
    return names;
}

Ref<GstElement> make(const std::string& name) {
    return Ref<GstElement>(
        GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(name.c_str(), nullptr))));
}

/// Those that are not inherited, by name.
std::map<std::string, GParamSpec*> properties_of(GstElement* element) {
    guint count = 0;
    const Handle<GParamSpec*, g_free> specs(
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count));
    std::map<std::string, GParamSpec*> own;
    std::for_each(specs.get(), specs.get() + count, [&](GParamSpec* spec) {
        if (spec->owner_type == G_OBJECT_TYPE(element))
            own[spec->name] = spec;
    });
    return own;
}

std::string value_of(GstElement* element, const GParamSpec* spec) {
    GValue storage = G_VALUE_INIT;
    const Handle<GValue, g_value_unset> value(g_value_init(&storage, spec->value_type));
    g_object_get_property(G_OBJECT(element), spec->name, value.get());
    if (G_VALUE_HOLDS_FLOAT(value.get()))
        return concat(g_value_get_float(value.get()));
    if (G_IS_PARAM_SPEC_ENUM(spec))
        return g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, g_value_get_enum(value.get()))
            ->value_nick;
    if (G_VALUE_HOLDS_STRING(value.get()) && !g_value_get_string(value.get()))
        return "unset";
    return GlibString(gst_value_serialize(value.get())).get();
}

std::vector<std::string> choices_of(GParamSpec* spec) {
    std::vector<std::string> names;
    for (auto* value = G_PARAM_SPEC_ENUM(spec)->enum_class->values; value->value_nick; ++value)
        names.emplace_back(value->value_nick);
    return names;
}

std::string type_of(GParamSpec* spec) {
    if (G_IS_PARAM_SPEC_INT(spec))
        return concat(G_PARAM_SPEC_INT(spec)->minimum, "..", G_PARAM_SPEC_INT(spec)->maximum);
    if (G_IS_PARAM_SPEC_FLOAT(spec))
        return concat("float ", G_PARAM_SPEC_FLOAT(spec)->minimum, "..",
                      G_PARAM_SPEC_FLOAT(spec)->maximum);
    if (G_IS_PARAM_SPEC_ENUM(spec))
        return join(choices_of(spec), "|");
    return G_IS_PARAM_SPEC_STRING(spec) ? "string" : g_type_name(spec->value_type);
}

std::string describe(const std::string& name) {
    const auto element = make(name);
    std::string text = concat(name, " (", gst_element_get_metadata(element.get(), "klass"),
                              "): ", gst_element_get_metadata(element.get(), "description"), "\n");
    for (const GList* pad = element->pads; pad; pad = pad->next) {
        const MiniRef<GstCaps> caps(gst_pad_get_pad_template_caps(GST_PAD(pad->data)));
        text += concat("  ", GST_OBJECT_NAME(pad->data),
                       " pad: ", GlibString(gst_caps_to_string(caps.get())).get(), "\n");
    }
    for (const auto& [property, spec] : properties_of(element.get()))
        text += concat("  ", property, ": ", type_of(spec), ", default ",
                       value_of(element.get(), spec), ", applies ",
                       spec->flags & GST_PARAM_MUTABLE_PLAYING ? "at once" : "at the start",
                       "\n      ", g_param_spec_get_blurb(spec), "\n");
    return text;
}

TEST(Interface, IsAsCommitted) {
    for (const std::string& name : element_names()) {
        const std::string path = concat(NPU_INTERFACE "/", name, ".txt");
        if (g_getenv("GST_NPU_UPDATE"))
            std::ofstream(path) << describe(name);
        EXPECT_EQ(read_text_file(path, "interface"), describe(name))
            << "If the change is meant: GST_NPU_UPDATE=1 meson test -C build --suite elements";
    }
}

std::string another_value_for(GParamSpec* spec) {
    if (G_IS_PARAM_SPEC_INT(spec))
        return concat(G_PARAM_SPEC_INT(spec)->maximum);
    if (G_IS_PARAM_SPEC_BOOLEAN(spec))
        return G_PARAM_SPEC_BOOLEAN(spec)->default_value ? "false" : "true";
    return G_IS_PARAM_SPEC_ENUM(spec) ? choices_of(spec).back() : "0.125";
}

TEST(Interface, EachPropertyHasItsOwnValue) {
    for (const std::string& name : element_names()) {
        const auto element = make(name);
        for (const auto& [property, spec] : properties_of(element.get())) {
            SCOPED_TRACE(concat(name, " ", property));
            EXPECT_EQ(value_of(element.get(), spec), value_of(make(name).get(), spec));
            const std::string value = another_value_for(spec);
            gst_util_set_object_arg(G_OBJECT(element.get()), spec->name, value.c_str());
            EXPECT_EQ(value_of(element.get(), spec), value);
        }
    }
}

TEST(Interface, EachElementGoesThroughAllStates) {
    const ScriptedModel model;
    ASSERT_FALSE(element_names().empty());
    for (const std::string& name : element_names()) {
        const auto element = make(name);
        if (element->numsinkpads == 0 || element->numsrcpads == 0)
            continue; // The camera and the display need a stand-in, and have tests of their own.
        if (name == "npuclips" &&
            !file_exists(folder_of(NPU_PLUGIN) + "/clips/libclip-recorder.so"))
            continue; // Its module is optional.
        if (properties_of(element.get()).count("model"))
            g_object_set(element.get(), "backend", "scripted", "model", model.path().c_str(),
                         nullptr);
        for (const GstState state :
             {GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING, GST_STATE_PAUSED,
              GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_NULL, GST_STATE_PLAYING,
              GST_STATE_NULL})
            EXPECT_EQ(gst_element_set_state(element.get(), state), GST_STATE_CHANGE_SUCCESS)
                << name << " to " << gst_element_state_get_name(state);
    }
}

} // namespace
} // namespace npu::test
