#include "cli/model_options.h"

#include "cli/output.h"
#include "model/notes.h"

namespace npu::cli {

namespace {

const char* placeholder_of(const Key& key) {
    switch (key.type) {
    case Key::Type::Flag:
        return nullptr;
    case Key::Type::Integer:
        return "N";
    case Key::Type::Number:
        return "X";
    case Key::Type::Numbers:
        return "X,...";
    case Key::Type::Choice:
        return "NAME";
    case Key::Type::Text:
        break;
    }
    return "TEXT";
}

void declare(Options& options, const Key& key, const std::string& initial, Options::Reader read) {
    std::string help = key.help;
    if (key.type == Key::Type::Choice)
        help += ": " + join(choices_of(key), ", ");
    if (!initial.empty() && key.type != Key::Type::Flag)
        help += concat(" (default ", initial, ")");
    options.custom(key.name, placeholder_of(key), std::move(help), std::move(read));
}

} // namespace

void declare_model_options(Options& options, StageSettings& settings) {
    options.text(kBackend.name, "NAME", kBackend.help, settings.backend);
    options.text(kLabels.name, "FILE", kLabels.help, settings.labels);
    options.integer(kThreads.name, kThreads.help, kThreads.least, kThreads.most, settings.threads);
    // These are checked with the model, as the properties are.
    for (const Key& key : description_keys())
        declare(options, key, "", [&settings, key](const std::string& text, const std::string&) {
            settings.typed.erase(key.name);
            if (!text.empty())
                settings.typed.set(key.name, text);
        });
}

void declare_pixel_options(Options& options, PixelHints& overrides) {
    for (const Key& key : pixel_keys())
        declare(options, key, "",
                [&overrides, key](const std::string& text, const std::string& origin) {
                    Settings all = overrides.as_settings(Source::User);
                    all.set(key.name, checked(key, text, origin));
                    overrides = PixelHints::in(all);
                });
}

void declare_options(Options& options, const Keys& keys, Settings& values) {
    for (const Key& key : keys)
        declare(options, key, values.find(key.name) ? values.text(key.name) : key.initial,
                [&values, key](const std::string& text, const std::string& origin) {
                    values.set(key.name,
                               key.type == Key::Type::Flag ? "true" : checked(key, text, origin));
                });
}

void tell_about(const Description& model, const PixelHints& overrides) {
    const Notes notes(model, overrides);
    warn_of(model.warnings);
    warn_of(notes.warnings);
    for (const std::string& text : notes.information())
        note(text);
}

std::shared_ptr<const Stage> open_model(const std::string& path, StageSettings settings,
                                        const PixelHints& overrides) {
    settings.model = path;
    auto stage = open_stage(settings);
    tell_about(*stage->description, overrides);
    return stage;
}

} // namespace npu::cli
