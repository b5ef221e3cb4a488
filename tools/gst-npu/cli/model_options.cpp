#include "cli/model_options.h"

#include "cli/output.h"

namespace npu::cli {

namespace {

template <typename T, size_t N>
void declare_choice(Options& options, const char* name, const char* help,
                    const Choice<T> (&choices)[N], std::optional<T>& target) {
    std::vector<const char*> names;
    for (const auto& choice : choices)
        names.push_back(choice.name);
    options.custom(name, "NAME", concat(help, ": ", join(names, ", ")),
                   [&](const std::string& text, const std::string& origin) {
                       target = parse_choice(text, choices, origin);
                   });
}

void declare_channels(Options& options, const char* name, const char* help,
                      std::optional<std::array<float, 3>>& target) {
    options.custom(name, "X[,X,X]", help, [&](const std::string& text, const std::string& origin) {
        target = parse_channels(text, origin);
    });
}

} // namespace

void declare_model_options(Options& options, StageSettings& settings) {
    options.text("backend", "NAME", "The backend, if not the file's usual one", settings.backend);
    options.text("family", "NAME", "The kind of model, such as yolov8 or yolox", settings.family);
    options.text("labels", "FILE", "Class names, one a line", settings.labels);
    options.text("anchors", "W,H,...", "Anchors in input pixels", settings.anchors);
    options.text("input-size", "WxH", "The size for a dynamic input", settings.input_size);
    options.integer("threads", "CPU threads for one run", 1, 1024, settings.threads);
}

void declare_pixel_options(Options& options, PixelHints& overrides) {
    declare_choice(options, "color-order", "The model's channels", kColorOrders,
                   overrides.color_order);
    declare_channels(options, "mean", "Subtracted from pixels of 0..255", overrides.mean);
    declare_channels(options, "scale", "Multiplies them next, such as 1/255", overrides.scale);
    declare_choice(options, "resize", "The fit", kResizeModes, overrides.resize);
    options.custom("pad-value", "N", "The grey of a letterbox's borders",
                   [&](const std::string& text, const std::string& origin) {
                       overrides.pad_value = parse_int(text, 0, 255, origin);
                   });
}

void declare_decoder_options(Options& options, YoloSettings& settings) {
    options.number("score-threshold", "The least score of an object", 0, 1,
                   settings.score_threshold);
    options.number("iou-threshold", "The overlap that suppresses a box", 0, 1,
                   settings.iou_threshold);
    options.integer("max-detections", "The most objects in a picture", 1, 100'000,
                    settings.max_detections);
    options.text("classes", "LIST", "Only these names or numbers", settings.classes);
}

std::shared_ptr<const Stage> open_model(const std::string& path, StageSettings settings) {
    settings.model = path;
    auto stage = open_stage(settings);
    warn_of(stage->description->warnings);
    return stage;
}

} // namespace npu::cli
