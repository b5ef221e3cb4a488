#include "appliance/config/config.h"

#include <algorithm>
#include <filesystem>

#include "appliance/common/log.h"
#include "base/file.h"
#include "base/parse.h"

namespace npu::appliance {

namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNameBytes = 64;

constexpr Choice<bool> kAnswers[] = {
    {"true", true}, {"false", false}, {"yes", true}, {"no", false}};

std::vector<KeySection> sections_of(const std::string& path) {
    try {
        return KeySection::read_all(path, {"config", "#;"});
    } catch (const Error& error) {
        throw Error(Error::Kind::Settings, error.what());
    }
}

/// Empty for [pipeline], and nothing for a section of another kind.
std::optional<std::string_view> pipeline_name_in(std::string_view section) {
    constexpr std::string_view kWord = "pipeline";
    const std::string_view rest = section.substr(std::min(kWord.size(), section.size()));
    if (lower_case(section.substr(0, kWord.size())) != kWord ||
        (!rest.empty() && trim(rest).data() == rest.data()))
        return std::nullopt;
    return unquote(trim(rest));
}

/// Names are unique only in the unit's folder. Elsewhere a tag keeps two instances apart.
std::string instance_of(const std::string& path, const std::string& state_directory) {
    const fs::path file = fs::absolute(path).lexically_normal();
    std::string name = escaped(file.stem());
    if (file.parent_path() == NPU_CONFIG_DIR && file.extension() == ".conf")
        return name;
    const std::string owner = concat(file, fs::absolute(state_directory).lexically_normal());
    const GlibString hash(g_compute_checksum_for_string(G_CHECKSUM_SHA256, owner.c_str(), -1));
    return concat(name, '-', std::string_view(hash.get(), 6));
}

} // namespace

std::string escaped(const std::string& name) {
    return GlibString(g_uri_escape_string(name.c_str(), " @", TRUE)).get();
}

Config::Config(const std::string& path)
    : state_directory_(fs::path(path).stem().string() + ".state") {
    std::vector<KeySection> elements;
    for (KeySection& section : sections_of(path)) {
        if (const auto name = pipeline_name_in(section.name()))
            read_pipeline(section, *name);
        else if (same_name(section.name(), "gst-npu"))
            read_service(section);
        else
            elements.push_back(std::move(section));
    }
    if (pipelines_.empty())
        throw Error(Error::Kind::Settings, path,
                    " needs a section [pipeline], with a launch line in the key launch.");
    name_pipelines(path);
    for (KeySection& section : elements)
        read_element(section);
    for (PipelineConfig& pipeline : pipelines_) {
        pipeline.is_watched = access_.listen || access_.rtsp || home_assistant_;
        pipeline.may_lack_zones_file = access_.listen.has_value();
        pipeline.home_assistant = home_assistant_;
    }
}

Config::Config(PipelineConfig pipeline, Access::Typed access, std::string state_directory)
    : state_directory_(std::move(state_directory)),
      access_(std::move(access)), pipelines_{std::move(pipeline)} {}

void Config::read_service(KeySection& section) {
    if (const auto folder = section.take("state-directory"); folder && !folder->text.empty())
        state_directory_ = folder->text;
    const auto take = [&](const char* key) {
        const auto value = section.take(key);
        return value && !value->text.empty() ? value : std::nullopt;
    };
    access_ = {take("listen"),          take("rtsp"),    take("password-file"),
               take("tls-certificate"), take("tls-key"), take("host-names")};
    const auto wanted = take("home-assistant");
    const auto prefix = take("discovery-prefix");
    section.expect_no_more_keys();
    if (wanted && parse_choice(wanted->text, kAnswers, wanted->origin))
        home_assistant_ = prefix.value_or(KeySection::Value{"homeassistant", wanted->origin});
}

void Config::read_pipeline(KeySection& section, std::string_view name) {
    PipelineConfig& pipeline = pipelines_.emplace_back();
    pipeline.name = name;
    pipeline.launch = section.take("launch").value_or(KeySection::Value());
    if (const auto seconds = section.take("source-timeout"))
        pipeline.source_timeout =
            std::chrono::seconds(parse_int(seconds->text, 1, 3600, seconds->origin));
    section.expect_no_more_keys();
    if (pipeline.launch.text.empty())
        throw Error(Error::Kind::Settings, section.origin(),
                    " needs a launch line in the key launch.");
    if (name.size() > kMaxNameBytes)
        throw Error(Error::Kind::Settings, section.origin(), " has a name of more than ",
                    kMaxNameBytes, " bytes. Shorten it.");
}

void Config::name_pipelines(const std::string& path) {
    const std::string topic =
        concat("gst-npu/", g_get_host_name(), '/', instance_of(path, state_directory_));
    for (auto pipeline = pipelines_.begin(); pipeline != pipelines_.end(); ++pipeline) {
        const bool is_named = !pipeline->name.empty();
        if (!is_named)
            pipeline->name = GlibString(g_utf8_make_valid(fs::path(path).stem().c_str(), -1)).get();
        pipeline->default_topic = is_named ? concat(topic, '/', escaped(pipeline->name)) : topic;
        if (is_named || pipelines_.size() > 1)
            pipeline->log_prefix = pipeline->name + ": ";
        if (std::any_of(pipelines_.begin(), pipeline, [&](const PipelineConfig& earlier) {
                return same_name(earlier.name, pipeline->name);
            }))
            throw Error(Error::Kind::Settings, path, " has two pipelines named ", pipeline->name,
                        ". Give each its own name, as [pipeline NAME].");
    }
}

void Config::read_element(KeySection& section) {
    const std::string& title = section.name();
    const auto values = section.take_rest();
    const size_t dot = title.rfind('.');
    bool is_used = values.empty();
    for (PipelineConfig& pipeline : pipelines_) {
        const bool is_own = dot != title.npos && same_name(title.substr(0, dot), pipeline.name);
        const std::string element(is_own ? trim(std::string_view(title).substr(dot + 1)) : title);
        if (!pipeline.names_element(element))
            continue;
        is_used = true;
        for (const auto& [key, value] : values)
            pipeline.add({element, key, value}, is_own);
    }
    if (is_used)
        return;
    std::vector<std::string> names;
    names.reserve(pipelines_.size());
    for (const PipelineConfig& pipeline : pipelines_)
        names.push_back(pipeline.name);
    // The names that GStreamer makes up, such as v4l2src0, are others at each reopening.
    throw Error(Error::Kind::Settings, values[0].second.origin, ": ",
                names.size() == 1 ? "The launch line has no" : "No launch line has an",
                " element with name=", title, ". Give one that name",
                names.size() == 1
                    ? "."
                    : concat(", or write the section as [PIPELINE.ELEMENT]. The pipelines are ",
                             join(names, ", "), "."));
}

bool Config::has_secrets() const {
    const auto is_secret = [](const PipelineConfig::Property& property) {
        const std::string setting = concat(property.name, '=', property.value.text);
        return has_secret(setting);
    };
    return std::any_of(pipelines_.begin(), pipelines_.end(), [&](const PipelineConfig& pipeline) {
        return has_secret(pipeline.launch.text) ||
               std::any_of(pipeline.properties.begin(), pipeline.properties.end(), is_secret);
    });
}

} // namespace npu::appliance
