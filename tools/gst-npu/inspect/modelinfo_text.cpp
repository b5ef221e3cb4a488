#include "inspect/modelinfo_text.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "inspect/settings.h"
#include "model/labels.h"
#include "model/modelinfo_keys.h"

namespace npu::cli {

namespace {

using KeyFile = Handle<GKeyFile, g_key_file_unref>;

constexpr char kHeader[] = "modelinfo";

std::string list_of(std::vector<std::string> names) {
    // The reader drops one running index, so names that begin with their own need another.
    if (make_labels({names.begin(), names.end()}, "").names != names && names.size() > 1) {
        for (size_t index = 0; index < names.size(); ++index)
            names[index].insert(0, concat(index, ": ", '"')).append("\"");
    }
    std::vector<const char*> pointers(names.size());
    std::transform(names.begin(), names.end(), pointers.begin(),
                   [](const std::string& name) { return name.c_str(); });
    const KeyFile keys(g_key_file_new());
    g_key_file_set_string_list(keys.get(), kHeader, "names", pointers.data(), pointers.size());
    return GlibString(g_key_file_get_value(keys.get(), kHeader, "names", nullptr)).get();
}

/// Nothing if a scale is negative, which ranges cannot express.
std::optional<std::string> ranges_of(const PixelSettings& pixels) {
    std::vector<std::string> ranges;
    for (size_t channel = 0; channel < 3; ++channel) {
        const double mean = pixels.mean[channel];
        const double scale = pixels.scale[channel];
        if (scale <= 0)
            return std::nullopt;
        ranges.push_back(decimal(-mean * scale) + "," + decimal((255 - mean) * scale));
    }
    return ranges[0] == ranges[1] && ranges[1] == ranges[2] ? ranges[0] : join(ranges, ";");
}

/// The id by which upstream's decoders know the model's one output, or null.
const char* upstream_id_of(const Description& model) {
    const auto& outputs = model.signature.outputs;
    if (outputs.size() != 1 || outputs[0].shape.size() != 3 ||
        outputs[0].type != DataType::Float32 || model.settings.text("coordinates") == "normalized")
        return nullptr;
    const std::string columns = model.settings.text("columns");
    const int classes = model.fit.class_count;
    const Dims& shape = outputs[0].shape;
    if (columns == "offsets,objectness,scores" && shape[2] == 5 + classes)
        return "yolox-out";
    if (columns == "x1,y1,x2,y2,score,class" && shape[2] == 6)
        return "yolo-26-end2end-out";
    return columns == "cx,cy,w,h,scores" && shape[1] == 4 + classes ? "yolo-v8-out" : nullptr;
}

class Writer {
public:
    Writer(const ModelPlan& plan, const Description& model)
        : plan_(plan), model_(model), upstream_id_(upstream_id_of(model)) {
        if (!plan.side_file.empty())
            earlier_ = KeySection::read_all(plan.side_file, kModelInfoRules);
    }

    std::string write() {
        write_header();
        write_input();
        // Upstream compares these with what the file declares, open sizes and batch included.
        const auto& declared = plan_.described.outputs;
        const auto& outputs = model_.signature.outputs;
        for (size_t index = 0; index < outputs.size(); ++index)
            write_output(index, (declared.size() == outputs.size() ? declared : outputs)[index]);
        return text_;
    }

private:
    void put(std::string_view key, std::string_view value) {
        if (!value.empty())
            text_ += concat(key, "=", value, "\n");
    }

    /// For upstream's keys, which mean nothing here: the user's value stays.
    void keep(const char* key, std::string_view otherwise) {
        std::optional<KeySection::Value> earlier;
        for (KeySection& section : earlier_) {
            if (section.name() == section_)
                earlier = section.take_as_written(key);
        }
        put(key, earlier ? earlier->text : otherwise);
    }

    void put(const Setting& setting) {
        // What is assumed for a model of no known family must give way once it gets one.
        const bool has_no_family = !model_.settings.find(kFamily.name);
        if (setting.source == Source::Open)
            text_ += "# The first outputs settle this.\n#";
        else if (setting.source == Source::Usual)
            text_ += concat("# Assumed: check it.\n", has_no_family ? "#" : "");
        put(setting.key, setting.key == kNames ? list_of(model_.labels->names) : setting.text);
    }

    /// Upstream finds a tensor that no section is named after by its place, or by its shape.
    void begin_section(const std::string& name, std::string stand_in) {
        section_ = can_name_section(name) ? name : stand_in;
        while (!sections_.insert(section_).second)
            section_ = stand_in += '_';
        text_ += concat("\n[", section_, "]\n");
    }

    void write_header() {
        text_ = concat("[", section_, "]\n");
        put("version", "1.0");
        keep("group-id", upstream_id_ ? upstream_id_ : "gst-npu-out");
        put("program", plan_.file.program > 0 ? concat(plan_.file.program) : "");
        put("kernel", plan_.file.names.kernel);
        put("input-node", plan_.file.names.input);
        put("output-nodes", join(plan_.file.names.outputs, ","));
        for (const Setting& setting : output_settings(model_))
            put(setting);
    }

    void write_input() {
        const TensorInfo& input = plan_.described.input;
        const std::vector<Setting> settings = input_settings(model_);
        const auto source_of = [&](std::string_view key) {
            return std::find_if(settings.begin(), settings.end(),
                                [&](const Setting& setting) { return setting.key == key; })
                ->source;
        };

        // Sizes stay open, as upstream wants them, unless the user chose them.
        Dims dims = is_given(source_of("input-size")) ? model_.signature.input.shape : input.shape;
        if (dims.size() == 4)
            dims[0] = input.shape[0] == kDynamic ? kDynamic : model_.signature.batch;
        begin_section(input.name, "input");
        keep("id", "in");
        put("dir", "input");
        put("type", name_of(input.type));
        put("dims", join(dims, ","));

        const bool is_raw = model_.signature.takes_raw_pixels;
        const auto ranges = is_raw ? std::nullopt : ranges_of(model_.pixels);
        if (ranges)
            put({"ranges", *ranges, std::min(source_of("mean"), source_of("scale"))});
        for (const Setting& setting : settings) {
            const std::string& key = setting.key;
            const bool is_settled = key == "input-size" ||
                                    (key == "layout" && !is_given(setting.source)) ||
                                    (key == "color-order" && is_raw) ||
                                    ((key == "mean" || key == "scale") && (is_raw || ranges));
            if (!is_settled)
                put(setting);
        }
    }

    void write_output(size_t index, const TensorInfo& output) {
        const std::string id = concat("out", index);
        begin_section(output.name, id);
        keep("id", upstream_id_ ? upstream_id_ : id);
        put("dir", "output");
        put("type", name_of(output.type));
        put("dims", join(output.shape, ","));
        keep("dims-order", g_strcmp0(upstream_id_, "yolo-v8-out") == 0 ? "col-major" : "");
        put("role", model_.settings.text(role_key(section_)));
    }

    const ModelPlan& plan_;
    const Description& model_;
    const char* upstream_id_;
    std::vector<KeySection> earlier_;
    std::string text_;
    std::string section_ = kHeader;
    std::set<std::string> sections_;
};

} // namespace

bool can_name_section(const std::string& name) {
    const auto is_barred = [](char letter) {
        return letter == '[' || letter == ']' || g_ascii_iscntrl(letter);
    };
    return !name.empty() && !same_name(name, kHeader) &&
           g_utf8_validate(name.c_str(), name.size(), nullptr) &&
           std::none_of(name.begin(), name.end(), is_barred);
}

std::string modelinfo_text(const ModelPlan& plan, const Description& model) {
    return Writer(plan, model).write();
}

} // namespace npu::cli
