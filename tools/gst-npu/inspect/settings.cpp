#include "inspect/settings.h"

#include <iomanip>

#include "decoders/common/shared_keys.h"
#include "decoders/registry.h"

namespace npu::cli {

namespace {

Keys input_keys() {
    Keys keys{kInputSize, kLayout};
    add_keys(keys, pixel_keys());
    return keys;
}

Keys output_keys(const Description& model) {
    Keys keys = model.decoder.factory ? keys_of({model.decoder}) : Keys{kFamily};
    add_keys(keys, {kScoreThreshold, kIouThreshold, kAlign, kContext});
    return keys;
}

std::vector<Setting> those_of(const Keys& keys, const Settings& settings) {
    std::vector<Setting> found;
    for (const Key& key : keys) {
        if (const Setting* setting = settings.find(key.name))
            found.push_back(*setting);
    }
    return found;
}

} // namespace

std::vector<Setting> input_settings(const Description& model) {
    Settings settings = model.settings;
    if (model.input.channels != 3)
        settings.erase(kColorOrder.name);
    if (model.pixels.resize == ResizeMode::Stretch || model.pixels.resize == ResizeMode::Crop)
        settings.erase(kPadValue.name);
    return those_of(input_keys(), settings);
}

std::vector<Setting> output_settings(const Description& model) {
    std::vector<Setting> settings = those_of(output_keys(model), model.settings);
    if (model.labels)
        settings.push_back({kNames, "", model.labels->source});
    return settings;
}

const char* kind_of(Source source) {
    if (is_assumed(source))
        return "assumed";
    return is_given(source) ? "given" : "read";
}

const char* origin_of(const Setting& setting) {
    switch (setting.source) {
    case Source::Usual:
        return setting.key == kNames ? "COCO has as many" : "usual for such a model";
    case Source::Open:
        return "until the first outputs";
    case Source::Shapes:
        return "the shapes";
    case Source::Values:
        return "a trial run";
    case Source::Original:
        return "the original";
    case Source::Model:
        return "the model";
    case Source::Catalogue:
        return "the catalogue";
    case Source::VendorFile:
        return "the vendor's file";
    case Source::SideFile:
        return "the .modelinfo";
    case Source::User:
        return "an option";
    case Source::CompiledIn:
        break;
    }
    return "compiled in";
}

Json value_json(const Setting& setting, const Description& model) {
    if (setting.key == kNames)
        return model.labels->names;
    Keys keys = input_keys();
    add_keys(keys, output_keys(model));
    const auto key = std::find_if(keys.begin(), keys.end(),
                                  [&](const Key& one) { return setting.key == one.name; });
    if (key->type == Key::Type::Integer)
        return static_cast<int>(*model.settings.number(setting.key));
    if (key->type == Key::Type::Number)
        return json_number(*model.settings.number(setting.key));
    if (key->type != Key::Type::Numbers)
        return setting.text;
    Json list = Json::array();
    for (const float number : model.settings.numbers(setting.key))
        list.push_back(json_number(number));
    return list;
}

std::string decimal(float number) {
    // Adding 0 turns -0 into 0.
    return concat(std::setprecision(7), number + 0.F);
}

} // namespace npu::cli
