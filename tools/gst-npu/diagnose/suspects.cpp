#include "diagnose/suspects.h"

#include <algorithm>
#include <cmath>

#include "inspect/settings.h"

namespace npu::cli {

namespace {

using Channels = std::array<float, 3>;

struct Normalization {
    Channels mean;
    Channels scale;
};

/// For RGB.
constexpr Normalization kNormalizations[] = {
    {{0, 0, 0}, {1 / 255.F, 1 / 255.F, 1 / 255.F}},
    {{0, 0, 0}, {1, 1, 1}},
    {{127.5F, 127.5F, 127.5F}, {1 / 127.5F, 1 / 127.5F, 1 / 127.5F}},
    {{123.675F, 116.28F, 103.53F}, {1 / 58.395F, 1 / 57.12F, 1 / 57.375F}}, // ImageNet's.
};

std::string text_of(const Channels& channels) {
    std::vector<std::string> texts;
    for (const float value : channels)
        texts.push_back(value > 0 && value < 0.1F ? concat("1/", 1 / value) : concat(value + 0.0F));
    return texts[0] == texts[1] && texts[1] == texts[2] ? texts[0] : join(texts, ",");
}

bool decode_alike(const Head& a, const Head& b) {
    const auto traits = [](const Head& head) {
        const Grid& grid = head.grids.front();
        return std::tuple(head.coding, head.scores, head.class_count, head.grids.size(),
                          head.normalized_boxes && coordinates_of(head) != nullptr,
                          grid.objectness.has_value(), grid.anchor_width, grid.centre_scale);
    };
    return traits(a) == traits(b);
}

/// Throws unless the hints make the model a detector.
Reading reading_with(Hints hints, const ModelPlan& plan, const Signature& signature) {
    auto model = std::make_shared<Description>(describe_model(plan.file.path, signature, hints));
    if (!model->head)
        throw Error(Error::Kind::Model, model->why_no_head);
    hints.pixels = plan.in_model.pixels;
    return {std::move(model), describe_model(plan.file.path, signature, hints).pixels};
}

/// The smallest changes come first, and so name the readings that several families share.
std::vector<Hints> variations_of(const Hints& stated) {
    std::vector<std::optional<Family>> families{stated.family, std::nullopt};
    for (const auto& family : kFamilies)
        families.emplace_back(family.value);

    std::vector<Hints> variations;
    for (const auto& family : families) {
        for (const ScoreKind scores : {ScoreKind::Probabilities, ScoreKind::Logits}) {
            for (const bool normalized : {false, true}) {
                Hints& hints = variations.emplace_back(stated);
                hints.family = family;
                hints.scores = scores;
                hints.normalized_boxes = normalized;
            }
        }
    }
    return variations;
}

void add_if_usable(const PixelSettings& pixels, const Description& model,
                   std::vector<PixelSettings>& list) {
    const auto is_same = [&](const auto& other) { return keys_of(other) == keys_of(pixels); };
    if (std::any_of(list.begin(), list.end(), is_same))
        return;
    try {
        list.push_back(model.pixels_with(as_overrides(pixels)));
    } catch (const Error&) {
        // The input cannot carry it: it is quantised for another range, or takes raw pixels.
    }
}

void add_both_orders(PixelSettings pixels, const Description& model,
                     std::vector<PixelSettings>& list) {
    add_if_usable(pixels, model, list);
    if (model.input.channels == 1)
        return;
    pixels.color_order = pixels.color_order == ColorOrder::Rgb ? ColorOrder::Bgr : ColorOrder::Rgb;
    std::swap(pixels.mean[0], pixels.mean[2]);
    std::swap(pixels.scale[0], pixels.scale[2]);
    add_if_usable(pixels, model, list);
}

} // namespace

Keys keys_of(const Head& head) {
    Keys keys{{"family", name_in(kFamilies, head.family)}, {"scores", name_of(head.scores)}};
    if (const char* coordinates = coordinates_of(head))
        keys.emplace_back("coordinates", coordinates);
    return keys;
}

Keys keys_of(const PixelSettings& pixels) {
    return {{"color-order", name_in(kColorOrders, pixels.color_order)},
            {"mean", text_of(pixels.mean)},
            {"scale", text_of(pixels.scale)},
            {"resize", name_in(kResizeModes, pixels.resize)}};
}

Keys keys_unlike(const Keys& keys, const Keys& other) {
    Keys unlike;
    std::copy_if(keys.begin(), keys.end(), std::back_inserter(unlike),
                 [&](const auto& key) { return std::count(other.begin(), other.end(), key) == 0; });
    return unlike;
}

Readings readings_of(const ModelPlan& plan, const Signature& signature) {
    Readings readings;
    try {
        readings.all.push_back(reading_with(plan.hints(), plan, signature));
    } catch (const Error& error) {
        readings.why_no_present = error.what();
    }
    for (const Hints& hints : variations_of(plan.hints())) {
        try {
            const Reading reading = reading_with(hints, plan, signature);
            if (std::none_of(readings.all.begin(), readings.all.end(), [&](const Reading& known) {
                    return decode_alike(*known.model->head, *reading.model->head);
                }))
                readings.all.push_back(reading);
        } catch (const Error&) {
            // Most families do not fit the shapes.
        }
    }
    if (readings.all.empty())
        throw Error(Error::Kind::Model, "diagnose is for detectors, and no family fits ",
                    plan.file.path, ". ", readings.why_no_present);
    return readings;
}

std::vector<PixelSettings> value_suspects(const PixelSettings& base, const Reading& reading) {
    const Description& model = *reading.model;
    std::vector<PixelSettings> list;
    add_both_orders(base, model, list);
    const PixelSettings& customs = reading.customs;
    add_both_orders({customs.color_order, customs.mean, customs.scale, base.resize, base.pad_value},
                    model, list);
    const ColorOrder order = model.input.channels == 1 ? base.color_order : ColorOrder::Rgb;
    for (const auto& [mean, scale] : kNormalizations)
        add_both_orders({order, mean, scale, base.resize, base.pad_value}, model, list);
    return list;
}

std::vector<PixelSettings> resize_suspects(const PixelSettings& base, const Reading& reading) {
    std::vector<PixelSettings> list;
    for (const ResizeMode resize :
         {ResizeMode::Letterbox, ResizeMode::TopLeft, ResizeMode::Stretch}) {
        if (resize != base.resize)
            add_both_orders({base.color_order, base.mean, base.scale, resize, base.pad_value},
                            *reading.model, list);
    }
    return list;
}

PixelHints as_overrides(const PixelSettings& pixels) {
    return {pixels.color_order, pixels.mean, pixels.scale, pixels.resize, pixels.pad_value};
}

} // namespace npu::cli
