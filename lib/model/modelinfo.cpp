#include "model/modelinfo.h"

#include <algorithm>

#include "base/file.h"
#include "model/input_format.h"
#include "model/input_keys.h"
#include "model/modelinfo_keys.h"

namespace npu {

namespace {

constexpr Key kRole = Key::choice("role", "boxes|scores", "What an output holds");
constexpr Key kDirection = Key::choice("dir", "input|output", "Which kind of tensor it is");

/// Notepad adds .txt to a name, and Windows and macOS mind no letter case.
std::string misnamed_file_of(const std::string& model_path) {
    for (const std::string& stem : {model_path, without_extension(model_path)}) {
        for (const char* ending : {".modelinfo.txt", ".MODELINFO", ".ModelInfo", ".modelInfo"}) {
            if (file_exists(stem + ending))
                return stem + ending;
        }
    }
    return {};
}

/// Pixels 0..255 map linearly onto min..max, once or per channel.
PixelHints read_ranges(const ModelInfoKeys::Value& ranges) {
    PixelHints pixels;
    const auto bounds = parse_numbers(ranges.text, ranges.origin);
    pixels.mean.emplace();
    pixels.scale.emplace();
    for (size_t channel = 0; channel < 3; ++channel) {
        const size_t low = bounds.size() == 6 ? 2 * channel : 0;
        if ((bounds.size() != 2 && bounds.size() != 6) || bounds[low] >= bounds[low + 1])
            throw Error(Error::Kind::Settings, ranges.origin, " is \"", ranges.text,
                        "\". Give min,max once or for each of three channels, such as 0.0,1.0.");
        const float scale = (bounds[low + 1] - bounds[low]) / 255;
        (*pixels.scale)[channel] = scale;
        (*pixels.mean)[channel] = 0 - bounds[low] / scale;
    }
    return pixels;
}

} // namespace

/// What the keys of one section mean.
class ModelInfo::Section : private ModelInfoKeys {
public:
    using ModelInfoKeys::ModelInfoKeys;

    bool is_header() const { return same_name(name(), "modelinfo"); }

    int read_program() {
        const auto program = take("program");
        return program ? parse_int(program->text, 0, 1023, program->origin) : 0;
    }

    std::string read_label_file() { return take_path("labels"); }

    NodeNames read_node_names() {
        const auto take_text = [&](const char* key) { return take(key).value_or(Value()).text; };
        const std::string outputs = take_text("output-nodes");
        const auto names = words(outputs, ",; \t");
        return {take_text("kernel"), take_text("input-node"), {names.begin(), names.end()}};
    }

    Statements read(const Signature& signature, const Keys& header_keys) {
        if (is_header())
            read_header(header_keys);
        else if (take(kDirection).value_or(is_named_after_input(signature) ? "input" : "") ==
                 "input")
            read_input(signature);
        else
            read_output(signature);

        for (const char* upstream_only : {"id", "type", "dims", "dims-order"})
            take(upstream_only);
        stated_.warnings = take_warnings();
        return std::move(stated_);
    }

private:
    bool is_named_after_input(const Signature& signature) const {
        const auto is_namesake = [&](const TensorInfo& output) { return output.name == name(); };
        return name() == signature.input.name ||
               (same_name(name(), signature.input.name) &&
                std::none_of(signature.outputs.begin(), signature.outputs.end(), is_namesake));
    }

    void state(std::string_view key, std::string text) {
        stated_.settings.set(key, std::move(text), Source::SideFile);
    }

    void read_declared(const Keys& keys) {
        for (const Key& key : keys) {
            if (auto text = take(key))
                state(key.name, std::move(*text));
        }
    }

    void read_header(const Keys& keys) {
        const auto version = take("version");
        if (version && split(version->text, ".,")[0] != "1")
            throw Error(Error::Kind::Settings, version->origin, " is \"", version->text,
                        "\", but this gst-npu reads version 1.0. Correct it, or update gst-npu.");
        read_program();
        read_node_names();
        read_group_id(keys);
        read_declared(keys);

        stated_.labels = take_names();
        if (const std::string labels = read_label_file(); !labels.empty()) {
            if (stated_.labels)
                throw Error(Error::Kind::Settings, origin_of("labels"),
                            " stands beside names. Remove one of the two.");
            stated_.labels = read_labels(labels);
        }
        if (stated_.labels)
            stated_.labels->source = Source::SideFile;
    }

    /// Some of upstream's ids name a family. It may have any other.
    void read_group_id(const Keys& keys) {
        const std::string id = lower_case(take("group-id").value_or(Value()).text);
        if (id.size() < 4 || id.compare(id.size() - 3, 3, "out") != 0)
            return;
        try {
            Settings as_family;
            as_family.set("family", id, Source::SideFile);
            stated_.settings.overlay(checked(keys, as_family));
        } catch (const Error&) {
            return;
        }
    }

    void read_input(const Signature& signature) {
        read_declared(pixel_keys());
        read_declared({kLayout});
        const Settings& settings = stated_.settings;
        if (const auto ranges = take("ranges")) {
            if (settings.find(kMean.name) || settings.find(kScale.name))
                throw Error(Error::Kind::Settings, ranges->origin,
                            " stands beside mean or scale. Give either ranges, or those two.");
            stated_.settings.overlay(read_ranges(*ranges).as_settings(Source::SideFile));
        }

        const auto dims = take("dims");
        if (!dims)
            return;
        Dims shape;
        for (const auto size : words(dims->text, ",;x \t[]"))
            shape.push_back(parse_int(size, -1, G_MAXINT, "A size of " + dims->origin));
        const auto layout = choice_in(settings, kLayout.name, kInputLayouts);
        if (const auto size = picture_size_in(shape, layout))
            state(kInputSize.name, concat(*size));
        if (!layout && !signature.layout && signature.input.is_dynamic() && layout_of(shape))
            state(kLayout.name, name_in(kInputLayouts, *layout_of(shape)));
    }

    void read_output(const Signature& signature) {
        auto role = take(kRole);
        if (!role)
            return;
        std::vector<std::string> names;
        names.reserve(signature.outputs.size());
        for (const TensorInfo& output : signature.outputs)
            names.push_back(output.name);
        if (!names.empty() && std::count(names.begin(), names.end(), name()) == 0)
            throw Error(Error::Kind::Settings, origin_of("role"),
                        " is for an output that the model lacks. Name the section after one of ",
                        join(names, ", "), ".");
        state(role_key(name()), std::move(*role));
    }

    Statements stated_;
};

ModelInfo::ModelInfo(const std::string& model_path) : path_(model_path + ".modelinfo") {
    if (!file_exists(path_))
        path_ = without_extension(model_path) + ".modelinfo";
    if (file_exists(path_)) {
        sections_ = KeySection::read_all(path_, kModelInfoRules);
        return;
    }
    path_.clear();
    misnamed_ = misnamed_file_of(model_path);
}

std::vector<ModelInfo::Section> ModelInfo::sections() const {
    std::vector<Section> result;
    result.reserve(sections_.size());
    for (const KeySection& section : sections_)
        result.emplace_back(section, path_);
    return result;
}

int ModelInfo::program() const {
    for (Section& section : sections()) {
        if (section.is_header())
            return section.read_program();
    }
    return 0;
}

NodeNames ModelInfo::node_names() const {
    for (Section& section : sections()) {
        if (section.is_header())
            return section.read_node_names();
    }
    return {};
}

std::string ModelInfo::label_file() const {
    for (Section& section : sections()) {
        if (section.is_header())
            return section.read_label_file();
    }
    return "";
}

Statements ModelInfo::statements(const Signature& signature, const Keys& header_keys) const {
    Statements all;
    if (!misnamed_.empty())
        all.warnings.push_back(misnamed_ + " is not read. Let its name end in .modelinfo.");
    for (Section& section : sections())
        all.overlay(section.read(signature, header_keys));
    return all;
}

} // namespace npu
