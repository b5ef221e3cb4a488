#include "model/description.h"

#include <algorithm>
#include <cmath>

#include "model/input_format.h"
#include "model/labels.h"
#include "model/tensor_limit.h"

namespace npu {

namespace {

constexpr std::array<float, 3> kUnitScale{1 / 255.F, 1 / 255.F, 1 / 255.F};

PixelSettings customs_of(const Description& model) {
    if (!model.head) {
        const auto format = model.signature.metadata.find("format");
        if (format != model.signature.metadata.end() && format->second == "caffe")
            return {ColorOrder::Bgr, {0, 0, 0}, {1, 1, 1}, ResizeMode::Stretch};
        if (model.input.channels == 1)
            return {ColorOrder::Rgb, {0, 0, 0}, kUnitScale, ResizeMode::Stretch};
        // ImageNet's statistics.
        return {ColorOrder::Rgb,
                {123.675F, 116.28F, 103.53F},
                {1 / 58.395F, 1 / 57.12F, 1 / 57.375F},
                ResizeMode::Stretch};
    }
    switch (model.head->family) {
    case Family::Yolox:
    case Family::YoloxDecoded:
        return {ColorOrder::Bgr, {0, 0, 0}, {1, 1, 1}, ResizeMode::TopLeft};
    case Family::Yolov2:
    case Family::Yolov3:
    case Family::Yolov4:
    case Family::Darknet:
        return {ColorOrder::Rgb, {0, 0, 0}, kUnitScale, ResizeMode::Stretch, 128};
    default:
        return {ColorOrder::Rgb, {0, 0, 0}, kUnitScale, ResizeMode::Letterbox};
    }
}

std::string to_text(const std::array<float, 3>& channels) {
    const bool alike = channels[0] == channels[1] && channels[1] == channels[2];
    return alike ? concat(channels[0]) : join(channels, ",");
}

void resolve_pixels(Description& model, PixelHints stated) {
    PixelSettings customs = customs_of(model);
    if (is_integer(model.input.type) && model.input.quantization.scale == 1) {
        // Unscaled integers can only be the pixels themselves.
        customs.mean.fill(model.input.type == DataType::Int8 ? 128 : 0);
        customs.scale.fill(1);
    }
    // A file that records only a mean follows Caffe, whose default is no scale.
    if (model.signature.mean)
        customs.scale.fill(1);
    if (model.signature.takes_raw_pixels) {
        // A .modelinfo describes the float model, whose normalisation is now compiled in.
        stated.color_order = model.signature.color_order.value_or(ColorOrder::Rgb);
        stated.mean = PixelSettings().mean;
        stated.scale = PixelSettings().scale;
    }

    const PixelSettings& pixels = model.pixels = stated.over(customs);
    if (!stated.color_order && model.input.channels == 3)
        model.assumptions.push_back(
            concat(name_in(kColorOrders, pixels.color_order), " pixels (color-order)"));
    if (!stated.mean || !stated.scale)
        model.assumptions.push_back(concat("inputs of (pixel - ", to_text(pixels.mean), ") * ",
                                           to_text(pixels.scale), " (mean, scale)"));
    if (!stated.resize)
        model.assumptions.push_back(
            concat(name_in(kResizeModes, pixels.resize), " resizing (resize)"));
}

void resolve_head(Description& model, const Hints& hints) {
    if (hints.family == Family::Segmentation) {
        model.why_no_head = "Its family is segmentation. Use npusegdecode.";
        return;
    }
    if (hints.family == Family::Classifier || hints.family == Family::Embedding) {
        model.why_no_head =
            concat("Its family is ", name_in(kFamilies, *hints.family), ". Use ",
                   hints.family == Family::Classifier ? "npuclassdecode." : "npuembeddecode.");
        return;
    }
    try {
        std::vector<std::string> assumptions;
        model.head = recognize_head({model.signature.outputs, model.input, hints, assumptions});
        model.assumptions = assumptions;
    } catch (const UnknownHead& error) {
        if (hints.family)
            throw Error(error.kind(), "Cannot decode ", model.path, ". ", error.what());
        model.why_no_head = error.what();
    }
}

/// 0 where the outputs do not tell.
int class_count_of(const Description& model) {
    if (model.head)
        return model.head->class_count;
    const auto& outputs = model.signature.outputs;
    const auto is_vector = [](const TensorInfo& output) { return output.is_vector(); };
    if (std::count_if(outputs.begin(), outputs.end(), is_vector) != 1)
        return 0;
    return std::find_if(outputs.begin(), outputs.end(), is_vector)->element_count();
}

void resolve_labels(Description& model) {
    const int count = class_count_of(model);
    if (model.labels && count > 0) {
        model.labels->names = fit_labels(*model.labels, count);
    } else if (model.labels && model.head) {
        const auto& names = model.labels->names;
        const auto odd = std::find_if(names.begin(), names.end(), may_be_no_name);
        if (odd != names.end())
            model.warnings.push_back(concat(model.labels->origin, " has \"", *odd,
                                            "\", which is taken for the name of class ",
                                            odd - names.begin(), ". Remove it if it is none."));
    } else if (model.head && count == 80) {
        model.labels = {coco_labels(), "COCO"};
        model.assumptions.emplace_back("the 80 COCO class names (labels)");
    }
}

/// One scale cannot serve both pixel coordinates and scores, which all round to 0 or 1.
void warn_of_coarse_scores(Description& model) {
    if (!model.head || model.head->scores != ScoreKind::Probabilities)
        return;
    const TensorInfo& output = model.signature.outputs[model.head->grids[0].classes.output];
    float step = is_integer(output.type) ? output.quantization.scale : 0;
    if (const auto rounded = model.signature.output_steps.find(output.name);
        rounded != model.signature.output_steps.end())
        step = rounded->second;
    if (step > 0.1F)
        model.warnings.push_back(concat(
            "Scores share a quantiser with boxes in the output \"", output.name, "\" of ",
            model.path, ", so they move in steps of ", step, " and most become 0. Quantise the ",
            "model again with its decoding left in float, or cut it at the heads."));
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
            throw Error(Error::Kind::Settings, "With mean ", to_text(result.mean), " and scale ",
                        to_text(result.scale), ", little of a picture survives in the ",
                        name_of(input.type), " input of ", path,
                        ". Set mean and scale as in the model's training.");
    }
    return result;
}

Description describe_model(std::string path, Signature signature, const Hints& hints) {
    check_tensor_sizes(path, signature, signature.input.shape);
    Description model;
    model.path = std::move(path);
    model.signature = std::move(signature);
    model.input = input_format_of(model.signature.input,
                                  model.signature.layout ? model.signature.layout : hints.layout);
    model.family = hints.family;
    model.labels = hints.labels;
    model.scores = hints.scores;
    model.warnings = hints.warnings;

    check_scale(model.signature.input, model.path);
    for (const TensorInfo& output : model.signature.outputs)
        check_scale(output, model.path);

    resolve_head(model, hints);
    resolve_labels(model);
    resolve_pixels(model, hints.pixels);
    warn_of_coarse_scores(model);
    return model;
}

} // namespace npu
