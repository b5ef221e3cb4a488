#include "appliance/config/pipeline_config.h"

#include <algorithm>

#include "app/elements.h"
#include "appliance/common/log.h"
#include "base/parse.h"

namespace npu::appliance {

namespace {

template <typename Action>
auto on_behalf_of(const KeySection::Value& value, Action act) {
    try {
        return act();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Settings)
            throw;
        throw Error(Error::Kind::Settings, value.origin, ": ", error.what());
    }
}

/// What a line that was copied from a shell or a web page has, and GStreamer does not explain.
const char* advice_for(std::string_view line) {
    constexpr std::pair<std::string_view, const char*> kAdvice[] = {
        {"gst-launch-1.0", " Leave out gst-launch-1.0 and its options."},
        {"\u00A0", " It has a no-break space. Type its spaces again."},
        {"“", " It has curly quotation marks. Use straight ones."},
        {"! '", " Write caps without the shell's quotation marks."},
        {"! \"", " Write caps without the shell's quotation marks."},
    };
    for (const auto& [sign, advice] : kAdvice) {
        if (line.find(sign) != line.npos)
            return advice;
    }
    return "";
}

/// A password with a space in it falls apart into words, and the parser's error may quote one.
Pipeline parse_discreetly(const std::string& line) {
    try {
        return Pipeline(line);
    } catch (const Error& error) {
        const std::string message = redacted(error.what());
        const std::string harmless = redacted(line);
        for (const std::string_view part : words(message, "\"")) {
            if (line.find(part) != line.npos && harmless.find(part) == harmless.npos)
                throw Error(Error::Kind::Settings, "The launch line is wrong at what seems to be ",
                            "a password. Set the address in its element's section.");
        }
        throw Error(error.kind(), error.what(), advice_for(line),
                    message.find("fullscreen-overlay") == message.npos
                        ? ""
                        : " Install AMD's GStreamer, or take the line of \"gst-npu devices\".");
    }
}

/// Whether the line has `key`=`value`, or `key`= anything if there is no value.
bool has_setting(const std::string& line, const std::string& key, const std::string& value = "") {
    const auto literal = [](const std::string& text) {
        return std::string(GlibString(g_regex_escape_string(text.c_str(), -1)).get());
    };
    const std::string pattern =
        concat(R"((?<![\w-]))", literal(key), R"(\s*=\s*)",
               value.empty() ? "" : concat(R"(["']?)", literal(value), R"((?![\w-]))"));
    return g_regex_match_simple(pattern.c_str(), line.c_str(), {}, {});
}

} // namespace

bool is_mistake(const Error& error) {
    return error.kind() == Error::Kind::Settings || error.kind() == Error::Kind::Model;
}

bool PipelineConfig::names_element(const std::string& element) const {
    return !element.empty() && has_setting(launch.text, "name", element);
}

void PipelineConfig::add(Property property, bool is_own) {
    const auto known = std::find_if(properties.begin(), properties.end(), [&](const auto& other) {
        return other.element == property.element && same_name(other.name, property.name);
    });
    if (known == properties.end())
        properties.push_back(std::move(property));
    else if (is_own)
        *known = std::move(property);
}

Pipeline PipelineConfig::make_pipeline() const {
    for (const Property& property : properties)
        keep_out_of_log(property.value.text);
    Pipeline pipeline = on_behalf_of(launch, [&] { return parse_discreetly(launch.text); });
    for (const Property& property : properties)
        on_behalf_of(property.value,
                     [&] { pipeline.set(property.element, property.name, property.value.text); });
    for (const auto& element : app::elements_in(pipeline.element())) {
        for (const char* address : {"location", "uri"})
            keep_out_of_log(app::string_property(element.get(), address));
    }
    return pipeline;
}

Error PipelineConfig::blame(GstElement* element, std::string_view property,
                            std::string_view message) const {
    const std::string named = GST_OBJECT_NAME(app::outermost(GST_OBJECT(element)).get());
    const auto key = std::find_if(properties.begin(), properties.end(), [&](const auto& given) {
        return given.element == named && same_name(given.name, property);
    });
    return {Error::Kind::Settings,
            (key == properties.end() ? launch : key->value).origin,
            ": ",
            named,
            ": ",
            message};
}

Error PipelineConfig::blame(std::string_view message) const {
    const auto in = [&](const KeySection::Value& culprit) {
        return Error(Error::Kind::Settings, culprit.origin, ": ", message);
    };
    const size_t colon = message.find(": ");
    if (colon == message.npos)
        return in(launch);
    const std::string_view sender = message.substr(0, colon);
    const std::string_view text = message.substr(colon + 2);

    // A message about a property begins with its name. One about a file quotes the path.
    const std::string subject(text.substr(0, text.find(' ')));
    const KeySection::Value* quoted = &launch;
    // A number or a short word may stand in a message by chance.
    size_t longest = 4;
    for (const auto& [element, key, value] : properties) {
        if (element != sender)
            continue;
        if (same_name(key, subject))
            return in(value);
        if (value.text.size() > longest && text.find(value.text) != text.npos) {
            quoted = &value;
            longest = value.text.size();
        }
    }
    const bool is_about_file = text.substr(subject.size(), 5) == " in [";
    return in(!is_about_file && has_setting(launch.text, subject) ? launch : *quoted);
}

} // namespace npu::appliance
