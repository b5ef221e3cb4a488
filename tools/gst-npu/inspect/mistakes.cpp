#include "inspect/mistakes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/file.h"
#include "inspect/inspection.h"
#include "inspect/settings.h"

namespace npu::cli {

namespace {

using Warnings = std::vector<std::string>;

/// The real values that an 8-bit tensor can hold.
std::optional<std::pair<float, float>> span_of(DataType type, const Quantization& quantization) {
    if (type != DataType::Int8 && type != DataType::UInt8)
        return std::nullopt;
    const float least = (type == DataType::Int8 ? -128.F : 0.F) - quantization.zero_point;
    return std::pair(least * quantization.scale, (least + 255) * quantization.scale);
}

/// A quantiser is calibrated on the inputs of training, so a poor fit betrays other ones.
void check_input_range(const Description& model, Warnings& warnings) {
    const auto span = span_of(model.input.type, model.input.quantization);
    if (!span || model.signature.takes_raw_pixels)
        return;
    for (int channel = 0; channel < model.input.channels; ++channel) {
        const float black = -model.pixels.mean[channel] * model.pixels.scale[channel];
        const float white = black + 255 * model.pixels.scale[channel];
        const float low = std::min(black, white);
        const float high = std::max(black, white);
        const float kept = std::min(high, span->second) - std::max(low, span->first);
        const bool clips = kept < 0.9F * (high - low);
        if (clips || kept < 0.2F * (span->second - span->first)) {
            warnings.push_back(concat("Pixels become ", decimal(low), " to ", decimal(high),
                                      ", but the input is ", "quantised for ", decimal(span->first),
                                      " to ", decimal(span->second), ", so ",
                                      clips ? "some are clipped" : "few of its steps are used",
                                      ". Set mean and scale as in the model's training."));
            return;
        }
    }
}

void check_pixels(const ModelPlan& plan, const Description& model, Warnings& warnings) {
    try {
        model.pixels_with(plan.in_settings.pixels);
        // What is assumed for a model of an unknown kind will change with its family.
        if (decoder_for(model) || plan.hints().pixels.scale)
            check_input_range(model, warnings);
    } catch (const Error& error) {
        warnings.emplace_back(error.what());
    }
}

bool are_close(const std::array<float, 3>& a, const std::array<float, 3>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), [](float x, float y) {
        return std::abs(x - y) <= 0.01F * std::max(std::abs(x), std::abs(y));
    });
}

/// Compares what the user gave with what would hold without it.
void check_given_pixels(const ModelPlan& plan, const Description& model, Warnings& warnings) {
    ModelPlan plain = plan;
    plain.in_settings.pixels = plain.in_side_file.pixels = {};
    const PixelSettings usual = plain.describe(model.signature).pixels;
    const PixelHints read = plain.hints().pixels;
    const auto compare = [&](bool differs, bool is_read, const std::string& what) {
        if (differs && is_read)
            warnings.push_back(concat("The given settings override the ", what, " that the model ",
                                      "or its original states. Check that this is meant."));
        else if (differs && model.head)
            warnings.push_back(concat("A ", name_in(kFamilies, model.head->family),
                                      " model usually takes the ", what, ", and other settings ",
                                      "are given. Check them against its training."));
    };
    compare(usual.color_order != model.pixels.color_order, read.color_order.has_value(),
            concat("color-order ", name_in(kColorOrders, usual.color_order)));
    compare(!are_close(usual.mean, model.pixels.mean) ||
                !are_close(usual.scale, model.pixels.scale),
            read.mean && read.scale,
            concat("mean ", decimal(usual.mean[0]), " and scale ", decimal(usual.scale[0])));
}

void check_score_range(const Description& model, Warnings& warnings) {
    if (!model.head || model.head->scores != ScoreKind::Logits)
        return;
    // A grid that never fired in calibration has a narrow range too, so all must have one.
    const auto is_narrow = [&](const Grid& grid) {
        const TensorInfo& output = model.signature.outputs[grid.classes.output];
        const auto span = span_of(output.type, output.quantization);
        return span && span->second < 2;
    };
    if (std::all_of(model.head->grids.begin(), model.head->grids.end(), is_narrow))
        warnings.emplace_back("The scores are quantised for too narrow a range to be logits. If "
                              "the model ends with a sigmoid, set scores=probabilities.");
}

void check_labels(const ModelPlan& plan, const Description& model, Warnings& warnings) {
    if (!model.labels) {
        if (model.head)
            warnings.emplace_back("The classes have no names, so objects are labelled \"class 0\" "
                                  "and so on. Set labels, or use --from.");
        return;
    }
    const auto& names = model.labels->names;
    const auto& own = plan.in_model.labels;
    const std::set<std::string> distinct(names.begin(), names.end());
    if (own && own->names != names &&
        distinct == std::set<std::string>(own->names.begin(), own->names.end()))
        warnings.push_back(concat(model.labels->origin, " has the names of the model's metadata ",
                                  "in another order. Remove it, or correct the order."));
    // ImageNet has two classes called "crane".
    if (model.head && distinct.size() < names.size())
        warnings.push_back(concat(model.labels->origin, " gives several classes one name, so ",
                                  "they can be told apart by number only."));
}

void check_side_files(const ModelPlan& plan, Warnings& warnings) {
    const std::string shared = without_extension(plan.file.path) + ".modelinfo";
    if (plan.side_file != shared && file_exists(shared))
        warnings.push_back(concat(shared, " is ignored, because ", plan.side_file, " exists."));
}

} // namespace

std::vector<std::string> likely_mistakes(const ModelPlan& plan, const Description& model) {
    Warnings warnings = model.warnings;
    check_pixels(plan, model, warnings);
    check_given_pixels(plan, model, warnings);
    check_score_range(model, warnings);
    check_labels(plan, model, warnings);
    check_side_files(plan, warnings);
    return warnings;
}

} // namespace npu::cli
