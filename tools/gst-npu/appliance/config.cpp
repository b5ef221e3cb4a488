#include "appliance/config.h"

#include "appliance/log.h"
#include "core/parse.h"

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

std::vector<KeySection> sections_of(const std::string& path) {
    try {
        return KeySection::read_all(path, "config", "#;");
    } catch (const Error& error) {
        throw Error(Error::Kind::Settings, error.what());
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
        throw Error(error.kind(), error.what(), advice_for(line));
    }
}

} // namespace

bool is_mistake(const Error& error) {
    return error.kind() == Error::Kind::Settings || error.kind() == Error::Kind::Model;
}

Config::Config(const std::string& path) {
    for (KeySection& section : sections_of(path)) {
        if (launch_.text.empty() && same_name(section.name(), "pipeline")) {
            read_pipeline(section);
            continue;
        }
        for (auto& [key, value] : section.take_rest())
            properties_.push_back({section.name(), key, std::move(value)});
    }
    if (launch_.text.empty())
        throw Error(Error::Kind::Settings, path,
                    " needs a section [pipeline], with a launch line in the key launch.");
    check_element_names();
}

/// The names that GStreamer makes up, such as v4l2src0, are others at each reopening.
void Config::check_element_names() const {
    for (const auto& [element, name, value] : properties_) {
        if (launch_.text.find(element) == launch_.text.npos)
            throw Error(Error::Kind::Settings, value.origin, ": The launch line has no element ",
                        "with name=", element, ". Give one that name.");
    }
}

void Config::read_pipeline(KeySection& section) {
    launch_ = section.take("launch").value_or(launch_);
    if (const auto seconds = section.take("source-timeout"))
        source_timeout_ = std::chrono::seconds(parse_int(seconds->text, 1, 3600, seconds->origin));
    section.expect_no_more_keys();
}

Pipeline Config::make_pipeline() const {
    Pipeline pipeline = on_behalf_of(launch_, [&] { return parse_discreetly(launch_.text); });
    for (const Property& property : properties_)
        on_behalf_of(property.value,
                     [&] { pipeline.set(property.element, property.name, property.value.text); });
    return pipeline;
}

Error Config::blame(std::string_view message) const {
    const KeySection::Value* culprit = &launch_;
    // A number or a short word may stand in a message by chance.
    size_t longest = 4;
    for (const auto& [element, name, value] : properties_) {
        const bool is_quoted =
            message.rfind(element + ": ", 0) == 0 && message.find(value.text) != message.npos;
        if (is_quoted && value.text.size() > longest) {
            culprit = &value;
            longest = value.text.size();
        }
    }
    return {Error::Kind::Settings, culprit->origin, ": ", message};
}

} // namespace npu::appliance
