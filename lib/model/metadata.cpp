#include "model/metadata.h"

#include "formats/yaml.h"

namespace npu {

namespace {

/// The strings of a printed Python list, or the values of a dictionary with keys in order.
std::optional<std::vector<std::string>> python_strings(std::string_view text) {
    std::vector<std::string> strings;
    for (size_t start; (start = text.find_first_of("'\"")) != text.npos;) {
        text.remove_prefix(start);
        auto value = yaml::take_quoted(text, yaml::Dialect::Python);
        if (!value)
            return std::nullopt;
        text = trim(text);
        const bool is_key = !text.empty() && text.front() == ':';
        if (!is_key)
            strings.push_back(std::move(*value));
    }
    return strings.empty() ? std::nullopt : std::optional(strings);
}

class Metadata {
public:
    explicit Metadata(const Signature& signature) : values_(signature.metadata) {}

    std::string_view operator[](const char* key) const {
        const auto found = values_.find(key);
        return found == values_.end() ? std::string_view() : found->second;
    }

private:
    const std::map<std::string, std::string>& values_;
};

void set_unit_rgb(PixelHints& pixels) {
    pixels.color_order = ColorOrder::Rgb;
    pixels.mean = {0, 0, 0};
    pixels.scale = {1 / 255.F, 1 / 255.F, 1 / 255.F};
}

void read_ultralytics(const Metadata& metadata, Hints& hints) {
    if (const auto names = python_strings(metadata["names"])) {
        hints.labels = {*names, "The model's metadata"};
        hints.class_count = names->size();
    } else if (!metadata["names"].empty()) {
        hints.warnings.emplace_back(
            "The names in the model's metadata are unreadable. Set labels.");
    }

    const auto sides = words(metadata["imgsz"], "[](), ");
    if (sides.size() == 2 && to_int(sides[0]) && to_int(sides[1]))
        hints.input_size = {*to_int(sides[1]), *to_int(sides[0])};

    hints.keypoints = to_keypoint_shape(metadata["kpt_shape"]);

    if (metadata["stride"].empty() || !hints.labels)
        return;
    set_unit_rgb(hints.pixels);
    // Masks and keypoints go by the outputs, since a model may have been cut down to its boxes.
    if (metadata["task"] == "obb")
        hints.extras = Extras::Angle;
    if (metadata["task"] == "detect")
        hints.extras = Extras::None;
    if (metadata["task"] == "classify") {
        hints.family = Family::Classifier;
        hints.scores = ScoreKind::Probabilities;
        hints.pixels.resize = ResizeMode::Crop;
    } else if (!metadata["task"].empty()) {
        hints.pixels.resize = ResizeMode::Letterbox;
        hints.pixels.pad_value = 114;
    }
}

void read_darknet(const Metadata& metadata, Hints& hints) {
    set_unit_rgb(hints.pixels);
    hints.pixels.resize =
        metadata["letter_box"] == "1" ? ResizeMode::DarknetLetterbox : ResizeMode::Stretch;
    hints.pixels.pad_value = 128;
    if (metadata["regions"] == "1")
        hints.family = Family::Darknet;
}

} // namespace

Hints hints_in_model(const Signature& signature) {
    Hints hints;
    hints.warnings = signature.warnings;
    hints.layout = signature.layout;
    hints.pixels.color_order = signature.color_order;
    hints.pixels.mean = signature.mean;
    hints.pixels.scale = signature.scale;

    const Metadata metadata(signature);
    if (metadata["format"] == "darknet")
        read_darknet(metadata, hints);
    else
        read_ultralytics(metadata, hints);
    return hints;
}

} // namespace npu
