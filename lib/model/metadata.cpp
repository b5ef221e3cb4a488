#include "model/metadata.h"

#include "model/input_keys.h"

namespace npu {

namespace {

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

PixelHints unit_rgb() {
    return {ColorOrder::Rgb, Channels{0, 0, 0}, Channels{1 / 255.F, 1 / 255.F, 1 / 255.F}, {}, {}};
}

void read_names(std::string_view text, Statements& stated) {
    const std::string origin = "The model's metadata";
    try {
        if (auto items = items_in_brackets(text); items && !items->empty())
            stated.labels = {names_by_number(std::move(*items), origin), origin, "", Source::Model};
    } catch (const Error&) {
        stated.labels.reset();
    }
    if (stated.labels)
        stated.settings.set("class-count", concat(stated.labels->names.size()), Source::Model);
    else
        stated.warnings.emplace_back(
            "The names in the model's metadata are unreadable. Set labels.");
}

PixelHints read_ultralytics(const Metadata& metadata, Statements& stated) {
    if (!metadata["names"].empty())
        read_names(metadata["names"], stated);

    const auto sides = words(metadata["imgsz"], "[](), ");
    if (sides.size() == 2 && to_int(sides[0]) > 0 && to_int(sides[1]) > 0)
        stated.settings.set(kInputSize.name, concat(sides[1], 'x', sides[0]), Source::Model);

    if (metadata["stride"].empty() || !stated.labels)
        return {};
    PixelHints pixels = unit_rgb();
    if (metadata["task"] == "classify") {
        pixels.resize = ResizeMode::Crop;
    } else if (!metadata["task"].empty()) {
        pixels.resize = ResizeMode::Letterbox;
        pixels.pad_value = 114;
    }
    return pixels;
}

PixelHints read_darknet(const Metadata& metadata) {
    PixelHints pixels = unit_rgb();
    pixels.resize =
        metadata["letter_box"] == "1" ? ResizeMode::DarknetLetterbox : ResizeMode::Stretch;
    pixels.pad_value = 128;
    return pixels;
}

} // namespace

Statements stated_in_model(const Signature& signature) {
    Statements stated;
    stated.warnings = signature.warnings;
    const Metadata metadata(signature);
    const PixelHints by_exporter = metadata["format"] == "darknet"
                                       ? read_darknet(metadata)
                                       : read_ultralytics(metadata, stated);
    stated.settings.overlay(by_exporter.as_settings(Source::Model));

    // What the graph does outweighs what its exporter usually does.
    const PixelHints by_graph{signature.color_order, signature.mean, signature.scale, {}, {}};
    stated.settings.overlay(by_graph.as_settings(Source::Model));
    if (signature.layout)
        stated.settings.set(kLayout.name, name_in(kInputLayouts, *signature.layout), Source::Model);
    return stated;
}

} // namespace npu
