#include "model/description.h"

#include <algorithm>
#include <cmath>

#include "base/file.h"
#include "model/input_format.h"
#include "model/labels.h"
#include "model/tensor_limit.h"

namespace npu {

namespace {

constexpr Channels kUnitScale{1 / 255.F, 1 / 255.F, 1 / 255.F};
constexpr Channels kNoMean{0, 0, 0};
constexpr Channels kNoScale{1, 1, 1};
constexpr int kCocoClasses = 80;

/// For a model whose decoder knows no better.
PixelHints general_defaults(const Description& model) {
    const int grey = PixelSettings().pad_value;
    const auto format = model.signature.metadata.find("format");
    if (format != model.signature.metadata.end() && format->second == "caffe")
        return {ColorOrder::Bgr, kNoMean, kNoScale, ResizeMode::Stretch, grey};
    if (model.input.channels == 1)
        return {ColorOrder::Rgb, kNoMean, kUnitScale, ResizeMode::Stretch, grey};
    // ImageNet's statistics.
    return {ColorOrder::Rgb, Channels{123.675F, 116.28F, 103.53F},
            Channels{1 / 58.395F, 1 / 57.12F, 1 / 57.375F}, ResizeMode::Stretch, grey};
}

/// What the input's own form says, whatever the kind of model.
Settings settled_by_input(const Description& model) {
    PixelHints pixels;
    if (model.signature.takes_raw_pixels) {
        // A .modelinfo describes the float model, whose normalisation is now compiled in.
        pixels = {model.signature.color_order.value_or(ColorOrder::Rgb), kNoMean, kNoScale, {}, {}};
        return pixels.as_settings(Source::CompiledIn);
    }
    if (is_integer(model.input.type) && model.input.quantization.scale == 1) {
        // Unscaled integers can only be the pixels themselves.
        pixels.mean.emplace().fill(model.input.type == DataType::Int8 ? 128 : 0);
        pixels.scale = kNoScale;
    }
    // A file that records only a mean follows Caffe, whose default is no scale.
    if (model.signature.mean)
        pixels.scale = kNoScale;
    return pixels.as_settings(Source::Usual);
}

void resolve_settings(Description& model, const Statements& stated) {
    const Settings& found = model.fit.settings;
    const auto complete = [&](const Settings& known) {
        Settings all = general_defaults(model).as_settings(Source::Usual);
        for (const Settings& stronger : {known, found, settled_by_input(model)})
            all.overlay(stronger);
        return all;
    };
    model.settings = complete(stated.settings);
    model.pixels = PixelHints::in(model.settings).over({});

    Settings own = stated.overruled;
    for (const auto& [key, text, source] : stated.settings.all()) {
        if (source < Source::SideFile)
            own.set(key, text, source);
    }
    model.own_pixels = checked(pixel_keys(), complete(own));
}

void resolve_labels(Description& model) {
    const int count = model.fit.class_count;
    if (model.labels && count > 0) {
        model.labels->names = fit_labels(*model.labels, count);
    } else if (model.labels && model.finds_objects()) {
        const auto& names = model.labels->names;
        const auto odd = std::find_if(names.begin(), names.end(), may_be_no_name);
        if (odd != names.end())
            model.warnings.push_back(concat(model.labels->origin, " has \"", *odd,
                                            "\", which is taken for the name of class ",
                                            odd - names.begin(), ". Remove it if it is none."));
    } else if (!model.labels && !model.fit.labels.empty()) {
        model.labels = {model.fit.labels, "the decoder", "", Source::Shapes};
    } else if (model.finds_objects() && count == kCocoClasses) {
        model.labels = {coco_labels(), "COCO", "", Source::Usual};
    }
}

void resolve_crop(Description& model) {
    model.alignment = choice_in(model.settings, kAlign.name, kAlignments).value_or(Alignment::None);
    model.context = model.settings.number(kContext.name).value_or(0);
    if (model.alignment != Alignment::None &&
        (model.finds_objects() || (model.decoder.factory && model.decoder.factory->name ==
                                                                std::string_view("segmentation"))))
        throw Error(Error::Kind::Settings, model.path, " finds places in its input, and those of ",
                    "an aligned crop would be wrong in the frame. Leave align unset.");
}

/// Decoders compare stored values, which must be in the order of the real ones.
void check_scale(const TensorInfo& tensor, const std::string& path) {
    const float scale = tensor.quantization.scale;
    if (!(scale > 0) || std::isinf(scale))
        throw Error(Error::Kind::Model, "The tensor \"", tensor.name, "\" of ", path,
                    " has the scale ", scale, ". Copy or quantise the model again.");
}

/// How many different values a channel keeps from black to white, once it is quantised.
float levels_kept(const InputFormat& input, float mean, float scale) {
    const TensorInfo info = TensorInfo::dense("", input.type, {2}, input.quantization);
    std::array<std::byte, 16> stored{};
    store_value(-mean * scale, input.type, input.quantization, stored.data());
    store_value((255 - mean) * scale, input.type, input.quantization, &stored[info.strides[0]]);
    const TensorView view{&info, stored.data()};
    return std::abs(view.at(1) - view.at(0)) / input.quantization.scale;
}

} // namespace

Description::Description(std::string model_path, Signature given, const Statements& stated)
    : path(std::move(model_path)), signature(std::move(given)), labels(stated.labels),
      warnings(stated.warnings) {
    check_tensor_sizes(path, signature, signature.input.shape);
    input =
        input_format_of(signature.input,
                        signature.layout ? signature.layout
                                         : choice_in(stated.settings, kLayout.name, kInputLayouts));
    check_scale(signature.input, path);
    for (const TensorInfo& output : signature.outputs)
        check_scale(output, path);

    facts.path = path;
    facts.input_size = input.size;
    facts.has_channels_last = input.layout == InputLayout::Packed;
    facts.input_gain = signature.input_gain;
    facts.outputs = signature.outputs;
    facts.output_steps = signature.output_steps;
    facts.metadata = signature.metadata;
    facts.settings = stated.settings;
    if (labels) {
        facts.labels = labels->names;
        facts.labels_origin = labels->origin;
    }
}

void Description::complete(const Statements& stated) {
    warnings.insert(warnings.end(), fit.warnings.begin(), fit.warnings.end());
    resolve_labels(*this);
    resolve_settings(*this, stated);
    resolve_crop(*this);
}

std::string Description::name() const {
    return GlibString(g_filename_display_basename(without_extension(path).c_str())).get();
}

std::string Description::label_of(int class_id) const {
    if (labels && class_id < static_cast<int>(labels->names.size()))
        return labels->names[class_id];
    return "class " + std::to_string(class_id);
}

PixelSettings Description::pixels_with(const PixelHints& overrides) const {
    const PixelSettings result = overrides.over(pixels);
    if (signature.takes_raw_pixels && (result.mean != pixels.mean || result.scale != pixels.scale))
        throw Error(Error::Kind::Settings, path, " has its normalisation compiled in, so mean and ",
                    "scale would apply twice. Leave them unset.");

    const bool takes_yuv = input.layout == InputLayout::NV12 || input.layout == InputLayout::NV21;
    if (takes_yuv && result.color_order != pixels.color_order)
        throw Error(Error::Kind::Settings, path, " takes YUV, which has no colour order. Leave ",
                    "color-order unset, and compile the model with the right one.");

    for (int channel = 0; channel < input.channels; ++channel) {
        const float scale = result.scale[channel];
        bool survives = scale != 0;
        if (is_integer(input.type)) {
            const float wanted = std::abs(255 * scale / input.quantization.scale);
            const float kept = levels_kept(input, result.mean[channel], scale);
            survives = kept >= 8 && kept >= wanted / 4;
        }
        if (!survives)
            throw Error(Error::Kind::Settings, "With mean ", channels_text(result.mean),
                        " and scale ", channels_text(result.scale),
                        ", little of a picture survives in the ", name_of(input.type), " input of ",
                        path, ". Set mean and scale as in the model's training.");
    }
    return result;
}

uint64_t Description::embedding_identity(const PixelHints& overrides) const {
    if (fingerprint == 0)
        return 0;
    constexpr uint64_t kPrime = 1'000'003;
    const PixelSettings used = overrides.over(pixels);
    uint64_t identity = fingerprint + (used.color_order == ColorOrder::Bgr ? 1 : 0);
    // Coarsely, since people round these numbers as they type them.
    for (size_t channel = 0; channel < used.mean.size(); ++channel) {
        identity = identity * kPrime + std::lround(used.mean[channel]);
        identity =
            identity * kPrime + std::lround(16 * std::log2(std::abs(used.scale[channel]) + 1e-9));
    }
    return identity;
}

PixelSettings Description::harmless_pixels() const {
    // From 0 to 1 is a picture to most models, and a dark one to those that take 0 to 255.
    const PixelSettings unit{ColorOrder::Rgb, kNoMean, kUnitScale, ResizeMode::Stretch};
    PixelHints fixed = PixelHints::in(settled_by_input(*this));
    if (!fixed.mean)
        fixed.scale.reset();
    return fixed.over(unit);
}

} // namespace npu
