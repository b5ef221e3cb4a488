#include "model/input_keys.h"

namespace npu {

Size parse_size(std::string_view text, std::string_view origin) {
    const auto sides = split(text, "xX");
    const Size size{to_int(sides.front()).value_or(0), to_int(sides.back()).value_or(0)};
    if (sides.size() > 2 || size.width <= 0 || size.height <= 0)
        throw Error(Error::Kind::Settings, origin, " is \"", text,
                    "\". Give a width and a height, such as 640x384.");
    return size;
}

std::string check_size(std::string_view text, std::string_view origin) {
    return concat(parse_size(text, origin));
}

Channels parse_channels(std::string_view text, std::string_view origin) {
    const auto numbers = parse_numbers(text, origin);
    if (numbers.size() == 1)
        return {numbers[0], numbers[0], numbers[0]};
    if (numbers.size() == 3)
        return {numbers[0], numbers[1], numbers[2]};
    throw Error(Error::Kind::Settings, origin, " is \"", text,
                "\". Give one number or three, with a point for decimals.");
}

namespace {

std::string exact_text(const Channels& channels) {
    const bool alike = channels[0] == channels[1] && channels[1] == channels[2];
    return alike ? number_text(channels[0]) : numbers_text(channels);
}

} // namespace

std::string check_channels(std::string_view text, std::string_view origin) {
    return exact_text(parse_channels(text, origin));
}

std::string channels_text(const Channels& channels) {
    std::vector<std::string> texts;
    for (const float value : channels)
        texts.push_back(value > 0 && value < 0.1F ? concat("1/", 1 / value) : concat(value + 0.0F));
    return texts[0] == texts[1] && texts[1] == texts[2] ? texts[0] : join(texts, ",");
}

const Keys& pixel_keys() {
    static const Keys keys{kColorOrder, kMean, kScale, kResize, kPadValue};
    return keys;
}

PixelHints PixelHints::in(const Settings& settings) {
    PixelHints hints;
    hints.color_order = choice_in(settings, kColorOrder.name, kColorOrders);
    hints.resize = choice_in(settings, kResize.name, kResizeModes);
    if (const Setting* given = settings.find(kMean.name))
        hints.mean = parse_channels(given->text, given->key);
    if (const Setting* given = settings.find(kScale.name))
        hints.scale = parse_channels(given->text, given->key);
    if (const Setting* given = settings.find(kPadValue.name))
        hints.pad_value = parse_int(given->text, kPadValue.least, kPadValue.most, given->key);
    return hints;
}

PixelSettings PixelHints::over(const PixelSettings& defaults) const {
    return {color_order.value_or(defaults.color_order), mean.value_or(defaults.mean),
            scale.value_or(defaults.scale), resize.value_or(defaults.resize),
            pad_value.value_or(defaults.pad_value)};
}

Settings PixelHints::as_settings(Source source) const {
    Settings settings;
    if (color_order)
        settings.set(kColorOrder.name, name_in(kColorOrders, *color_order), source);
    if (mean)
        settings.set(kMean.name, exact_text(*mean), source);
    if (scale)
        settings.set(kScale.name, exact_text(*scale), source);
    if (resize)
        settings.set(kResize.name, name_in(kResizeModes, *resize), source);
    if (pad_value)
        settings.set(kPadValue.name, concat(*pad_value), source);
    return settings;
}

} // namespace npu
