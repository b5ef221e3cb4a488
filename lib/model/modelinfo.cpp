#include "model/modelinfo.h"

#include <algorithm>

#include "base/file.h"
#include "model/input_format.h"
#include "model/labels.h"
#include "model/modelinfo_keys.h"

namespace npu {

namespace {

constexpr Choice<ScoreKind> kScoreKinds[] = {{"logits", ScoreKind::Logits},
                                             {"probabilities", ScoreKind::Probabilities}};
constexpr Choice<bool> kCoordinates[] = {{"pixels", false}, {"normalized", true}};
constexpr Choice<InputLayout> kLayouts[] = {{"nchw", InputLayout::Planar},
                                            {"nhwc", InputLayout::Packed}};
constexpr Choice<Role> kRoles[] = {{"boxes", Role::Boxes}, {"scores", Role::Scores}};
constexpr Choice<bool> kIsInput[] = {{"input", true}, {"output", false}};

// Upstream's ids that name a family.
constexpr Choice<Family> kGroupIds[] = {
    {"yolo-v8-out", Family::Yolov8},
    {"yolo-v8-segmentation-out", Family::Yolov8},
    {"yolo-26-end2end-out", Family::Yolo26},
    {"yolox-out", Family::Yolox},
    {"classification-generic-out", Family::Classifier},
    {"classification-generic-softmaxed-out", Family::Classifier},
};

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
void read_ranges(const ModelInfoKeys::Value& ranges, PixelHints& pixels) {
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

    void read(const Signature& signature, Hints& hints) {
        if (is_header())
            read_header(hints);
        else if (take_choice("dir", kIsInput).value_or(is_named_after_input(signature)))
            read_input(signature, hints);
        else
            read_output(signature, hints);

        for (const char* upstream_only : {"id", "type", "dims", "dims-order"})
            take(upstream_only);
        hints.warnings = warnings();
    }

private:
    bool is_named_after_input(const Signature& signature) const {
        const auto is_namesake = [&](const TensorInfo& output) { return output.name == name(); };
        return name() == signature.input.name ||
               (same_name(name(), signature.input.name) &&
                std::none_of(signature.outputs.begin(), signature.outputs.end(), is_namesake));
    }

    void read_header(Hints& hints) {
        const auto version = take("version");
        if (version && split(version->text, ".,")[0] != "1")
            throw Error(Error::Kind::Settings, version->origin, " is \"", version->text,
                        "\", but this gst-npu reads version 1.0. Correct it, or update gst-npu.");
        read_program();
        read_node_names();

        const auto group_id = take("group-id");
        for (const auto& known : kGroupIds) {
            if (group_id && same_name(group_id->text, known.name))
                hints.family = known.value;
        }
        if (const auto family = take("family"))
            hints.family = parse_family(family->text, family->origin);

        hints.labels = take_names();
        if (const std::string labels = read_label_file(); !labels.empty()) {
            if (hints.labels)
                throw Error(Error::Kind::Settings, origin_of("labels"),
                            " stands beside names. Remove one of the two.");
            hints.labels = read_labels(labels);
        }
        if (const auto count = take("class-count"))
            hints.class_count = parse_int(count->text, 1, kMaxClasses, count->origin);
        if (const auto anchors = take("anchors"))
            hints.anchors = parse_anchors(anchors->text, anchors->origin);
        hints.scores = take_choice("scores", kScoreKinds);
        hints.normalized_boxes = take_choice("coordinates", kCoordinates);
        read_task(hints);
    }

    void read_task(Hints& hints) {
        hints.extras = take_choice("task", kTasks);
        const auto keypoints = take("keypoints");
        if (!keypoints)
            return;
        hints.keypoints = to_keypoint_shape(keypoints->text);
        if (!hints.keypoints)
            throw Error(Error::Kind::Settings, keypoints->origin, " is \"", keypoints->text,
                        "\". Give their count and 2 or 3 values for each, such as 17x3.");
        hints.extras = hints.extras.value_or(Extras::Keypoints);
    }

    void read_input(const Signature& signature, Hints& hints) {
        PixelHints& pixels = hints.pixels;
        const auto mean = take("mean");
        const auto scale = take("scale");
        if (mean)
            pixels.mean = parse_channels(mean->text, mean->origin);
        if (scale)
            pixels.scale = parse_channels(scale->text, scale->origin);
        if (const auto ranges = take("ranges")) {
            if (mean || scale)
                throw Error(Error::Kind::Settings, ranges->origin,
                            " stands beside mean or scale. Give either ranges, or those two.");
            read_ranges(*ranges, pixels);
        }
        pixels.color_order = take_choice("color-order", kColorOrders);
        pixels.resize = take_choice("resize", kResizeModes);
        if (const auto pad = take("pad-value"))
            pixels.pad_value = parse_int(pad->text, 0, 255, pad->origin);
        hints.layout = take_choice("layout", kLayouts);

        if (const auto dims = take("dims")) {
            Dims shape;
            for (const auto size : words(dims->text, ",;x \t[]"))
                shape.push_back(parse_int(size, -1, G_MAXINT, "A size of " + dims->origin));
            hints.input_size = picture_size_in(shape, hints.layout);
            if (!hints.layout && !signature.layout && signature.input.is_dynamic())
                hints.layout = layout_of(shape);
        }
    }

    void read_output(const Signature& signature, Hints& hints) {
        const auto role = take_choice("role", kRoles);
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
        hints.roles[name()] = *role;
    }
};

ModelInfo::ModelInfo(const std::string& model_path)
    : path_(model_path + ".modelinfo"), keys_(g_key_file_new()) {
    if (!file_exists(path_))
        path_ = without_extension(model_path) + ".modelinfo";
    if (!file_exists(path_)) {
        path_.clear();
        misnamed_ = misnamed_file_of(model_path);
        return;
    }

    const std::string text = read_text_file(path_, "model description");
    GlibError error;
    if (!g_key_file_load_from_data(keys_.get(), text.c_str(), text.size(), G_KEY_FILE_NONE,
                                   error.out()))
        throw Error(Error::Kind::Settings, "Cannot read ", path_, ": ", error->message,
                    ". Begin with [modelinfo], and write each line as [section], key=value or ",
                    "# comment.");
}

std::vector<ModelInfo::Section> ModelInfo::sections() const {
    std::vector<Section> result;
    const Handle<char*, g_strfreev> names(g_key_file_get_groups(keys_.get(), nullptr));
    for (char** name = names.get(); *name; ++name)
        result.emplace_back(keys_.get(), *name, path_);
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

Hints ModelInfo::hints(const Signature& signature) const {
    Hints all;
    if (!misnamed_.empty())
        all.warnings.push_back(misnamed_ + " is not read. Let its name end in .modelinfo.");
    for (Section& section : sections()) {
        Hints hints;
        section.read(signature, hints);
        all.overlay(hints);
    }
    return all;
}

} // namespace npu
