#include "model/notes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "model/metadata.h"

namespace npu {

namespace {

/// A quantiser is calibrated on the inputs of training, so a poor fit betrays other ones.
void check_input_range(const Description& model, const PixelSettings& pixels, Notes& notes) {
    const InputFormat& input = model.input;
    if (size_of(input.type) != 1 || model.signature.takes_raw_pixels)
        return;
    const float lowest =
        (input.type == DataType::Int8 ? -128.F : 0.F) - input.quantization.zero_point;
    const float least = lowest * input.quantization.scale;
    const float most = (lowest + 255) * input.quantization.scale;
    for (int channel = 0; channel < input.channels; ++channel) {
        const float black = -pixels.mean[channel] * pixels.scale[channel];
        const float white = black + 255 * pixels.scale[channel];
        const float low = std::min(black, white);
        const float high = std::max(black, white);
        const float kept = std::min(high, most) - std::max(low, least);
        const bool clips = kept < 0.9F * (high - low);
        if (clips || kept < 0.2F * (most - least)) {
            notes.warnings.push_back(
                concat("Pixels become ", low + 0.F, " to ", high,
                       ", but the input is quantised for ", least, " to ", most, ", so ",
                       clips ? "some are clipped" : "few of its steps are used",
                       ". Set mean and scale as in the model's training."));
            return;
        }
    }
}

bool are_close(const Channels& a, const Channels& b) {
    return std::equal(a.begin(), a.end(), b.begin(), [](float x, float y) {
        return std::abs(x - y) <= 0.01F * std::max(std::abs(x), std::abs(y));
    });
}

/// Compares what the user gave with what would hold without it.
void check_given_pixels(const Description& model, const PixelSettings& pixels, Notes& notes) {
    const PixelSettings own = PixelHints::in(model.own_pixels).over({});
    const auto is_read = [&](const Key& key) {
        return model.own_pixels.find(key.name)->source > Source::Usual;
    };
    const auto compare = [&](bool differs, bool is_stated, const std::string& what) {
        const std::string family = model.settings.text("family");
        if (differs && is_stated)
            notes.remarks.push_back(
                concat("The given settings override the ", what, " that the ",
                       "model or its original states. Check that this is meant."));
        else if (differs && model.finds_objects() && !family.empty())
            notes.remarks.push_back(
                concat("A ", family, " model usually takes the ", what, ", and ",
                       "other settings are given. Check them against its ", "training."));
    };
    compare(own.color_order != pixels.color_order, is_read(kColorOrder),
            concat("color-order ", name_in(kColorOrders, own.color_order)));
    compare(!are_close(own.mean, pixels.mean) || !are_close(own.scale, pixels.scale),
            is_read(kMean) && is_read(kScale),
            concat("mean ", channels_text(own.mean), " and scale ", channels_text(own.scale)));
}

void check_labels(const Description& model, Notes& notes) {
    if (!model.labels) {
        if (model.finds_objects() && model.decoder.file.empty())
            notes.remarks.emplace_back("The classes have no names, so objects are labelled \"class "
                                       "0\" and so on. Set labels, or use gst-npu inspect --from.");
        return;
    }
    const auto& names = model.labels->names;
    const auto own = stated_in_model(model.signature).labels;
    const std::set<std::string> distinct(names.begin(), names.end());
    if (own && own->names != names &&
        distinct == std::set<std::string>(own->names.begin(), own->names.end()))
        notes.warnings.push_back(
            concat(model.labels->origin, " has the names of the model's ",
                   "metadata in another order. Remove it, or correct the order."));
    // ImageNet has two classes called "crane".
    if (model.finds_objects() && distinct.size() < names.size())
        notes.remarks.push_back(concat(model.labels->origin, " gives several classes one name, so ",
                                       "they can be told apart by number only."));
}

std::string assumptions_of(const Description& model, const PixelHints& overrides) {
    Settings settings = model.settings;
    settings.overlay(overrides.as_settings(Source::User));
    settings.erase(kPadValue.name);
    if (model.input.channels == 1)
        settings.erase(kColorOrder.name);

    std::vector<std::string> assumed;
    for (const auto& [key, text, source] : settings.all()) {
        const bool has_channels = key == kMean.name || key == kScale.name;
        if (source == Source::Usual)
            assumed.push_back(
                concat(key, '=', has_channels ? channels_text(parse_channels(text, key)) : text));
    }
    if (model.labels && model.labels->source == Source::Usual)
        assumed.emplace_back(assumed.empty() ? "the 80 COCO class names"
                                             : "and the 80 COCO class names");
    if (assumed.empty())
        return "";
    return concat("Assumed for ", model.path, ": ", join(assumed, " "),
                  ". A .modelinfo file or properties can change these.");
}

} // namespace

Notes::Notes(const Description& model, const PixelHints& overrides)
    : assumptions(assumptions_of(model, overrides)) {
    const PixelSettings pixels = overrides.over(model.pixels);
    // What is assumed for a model of an unknown kind will change with its family.
    if (model.decoder.factory || overrides.scale ||
        model.settings.find(kScale.name)->source > Source::Usual)
        check_input_range(model, pixels, *this);
    check_given_pixels(model, pixels, *this);
    check_labels(model, *this);
}

std::vector<std::string> Notes::information() const {
    std::vector<std::string> all = remarks;
    if (!assumptions.empty())
        all.insert(all.begin(), assumptions);
    return all;
}

} // namespace npu
