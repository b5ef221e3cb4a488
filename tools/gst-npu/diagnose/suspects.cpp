#include "diagnose/suspects.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "decoders/common/shared_keys.h"
#include "decoders/decoding.h"
#include "infer/trial_run.h"

namespace npu::cli {

namespace {

constexpr const char* kReadingKeys[] = {"family", "scores", "coordinates"};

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

/// Describes a model in several ways, from one trial run.
class Reader {
public:
    Reader(const ModelPlan& plan, const Signature& signature,
           const std::shared_ptr<RequestPool>& pool)
        : path_(plan.file.path), signature_(signature), trial_(pool) {}

    /// Throws unless the statements make the model a detector.
    Reading read(const Statements& stated) {
        const auto run = [this](const Description& model) { return tensors(model); };
        auto model =
            std::make_shared<Description>(describe_model(path_, signature_, stated, {run, true}));
        if (!model->finds_objects() || model->fit.describes_input)
            throw Error(Error::Kind::Model,
                        model->decoder.factory ? "It finds no objects." : model->why_no_decoder);
        const PixelSettings defaults = PixelHints::in(model->own_pixels).over({});
        return {std::move(model), defaults};
    }

    /// Readings that decode alike give the same text. Throws if the outputs refute this one.
    std::string fingerprint(const Reading& reading) {
        Settings faintest;
        faintest.set(kScoreThreshold.name, "1e-30");
        faintest.set(kMaxDetections.name, "20");
        Decoding decoding;
        decoding.set_options(faintest);
        const Size input = reading.model->input.size;
        const Rect whole{0, 0, input.width, input.height};
        const Results found =
            decoding.decode(reading.model, {tensors(*reading.model), input, {whole, whole}});
        std::string text;
        for (const Object& object : found.objects)
            text += concat(object.class_id, ' ', object.score, ' ', object.box.x1, ' ',
                           object.box.y2, ' ');
        return text;
    }

private:
    const std::vector<TensorView>& tensors(const Description& model) {
        if (tensors_.empty())
            tensors_ = trial_(model);
        return tensors_;
    }

    std::string path_;
    const Signature& signature_;
    TrialRun trial_;
    std::vector<TensorView> tensors_;
};

/// The smallest changes come first, and so name the readings that several families share.
std::vector<Statements> variations_of(const Statements& stated) {
    std::vector<std::string> families{stated.settings.text(kFamily.name), ""};
    for (const KnownDecoder& decoder : all_decoders()) {
        for (const std::string& family : families_of(*decoder.factory))
            families.push_back(check_family(family, kFamily.name));
    }

    std::vector<Statements> variations;
    for (const std::string& family : families) {
        Settings& settings = variations.emplace_back(stated).settings;
        for (const char* key : kReadingKeys)
            settings.erase(key);
        if (!family.empty())
            settings.set(kFamily.name, family);
    }
    return variations;
}

void add_if_usable(const PixelSettings& pixels, const Description& model,
                   std::vector<PixelSettings>& list) {
    const auto is_same = [&](const auto& other) { return values_of(other) == values_of(pixels); };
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

Values values_of(const Description& model) {
    Values values;
    for (const char* key : kReadingKeys) {
        if (const Setting* setting = model.settings.find(key))
            values.emplace_back(key, setting->text);
    }
    return values;
}

Values values_of(const PixelSettings& pixels) {
    return {{"color-order", name_in(kColorOrders, pixels.color_order)},
            {"mean", channels_text(pixels.mean)},
            {"scale", channels_text(pixels.scale)},
            {"resize", name_in(kResizeModes, pixels.resize)}};
}

Values values_unlike(const Values& values, const Values& other) {
    Values unlike;
    std::copy_if(values.begin(), values.end(), std::back_inserter(unlike),
                 [&](const auto& key) { return std::count(other.begin(), other.end(), key) == 0; });
    return unlike;
}

Readings readings_of(const ModelPlan& plan, const Signature& signature,
                     const std::shared_ptr<RequestPool>& pool) {
    Reader reader(plan, signature, pool);
    Readings readings;
    std::set<std::string> known;
    const auto add = [&](const Statements& stated) {
        Reading reading = reader.read(stated);
        if (known.insert(reader.fingerprint(reading)).second)
            readings.all.push_back(std::move(reading));
    };
    try {
        add(plan.stated());
    } catch (const Error& error) {
        readings.why_no_present = error.what();
    }
    for (const Statements& stated : variations_of(plan.stated())) {
        try {
            add(stated);
        } catch (const Error&) {
            // Most families do not fit.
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
    const PixelSettings& defaults = reading.defaults;
    add_both_orders(
        {defaults.color_order, defaults.mean, defaults.scale, base.resize, base.pad_value}, model,
        list);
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
