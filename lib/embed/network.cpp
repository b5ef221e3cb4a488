#include "npu/network.h"

#include <mutex>

#include "decoders/common/shared_keys.h"
#include "embed/process_claim.h"
#include "infer/host_copies.h"
#include "infer/runner.h"
#include "model/notes.h"

namespace npu {

namespace {

Settings table_of(std::initializer_list<std::pair<const char*, std::string>> values) {
    Settings table;
    for (const auto& [key, text] : values) {
        if (!text.empty())
            table.set(key, text);
    }
    return table;
}

StageSettings stage_settings(const std::string& model, const NetworkOptions& options) {
    checked(kThreads, concat(options.threads), kThreads.name);
    Settings typed = table_of({{kFamily.name, options.family},
                               {"anchors", options.anchors},
                               {kInputSize.name, options.input_size}});
    typed.overlay(options.settings);
    return {model, options.backend, options.labels, options.threads, 1, std::move(typed)};
}

Settings decoder_options(const NetworkOptions& options) {
    Settings typed = table_of({{kIouThreshold.name, number_text(options.iou_threshold)},
                               {kMaxDetections.name, concat(options.max_detections)},
                               {kClasses.name, options.classes}});
    // A classifier has a default of its own.
    if (options.score_threshold != NetworkOptions().score_threshold)
        typed.set(kScoreThreshold.name, number_text(options.score_threshold));
    typed.overlay(options.settings);
    checked(options_of(built_in_decoders()), typed);
    return typed;
}

void refuse_unknown_keys(const Settings& settings) {
    Keys keys = description_keys();
    add_keys(keys, pixel_keys());
    add_keys(keys, keys_of(all_decoders()));
    add_keys(keys, options_of(all_decoders()));
    const Settings known = checked(keys, settings);
    for (const Setting& setting : settings.all()) {
        if (!known.find(setting.key))
            throw Error(Error::Kind::Settings, "A Network has no setting \"", setting.key,
                        "\". It takes those of the model, its pixels and its decoder, which "
                        "gst-npu settings lists. Regions, tiles and the scaler need a pipeline.");
    }
}

} // namespace

struct Network::State {
    State(const std::string& model, const NetworkOptions& options, const Settings& decoding)
        : pixels(PixelHints::in(options.settings)),
          runner(open_stage(stage_settings(model, options)), decoding),
          warnings(runner.model().warnings) {
        const Notes notes(runner.model(), pixels);
        for (const auto& more : {notes.warnings, notes.information()})
            warnings.insert(warnings.end(), more.begin(), more.end());
    }

    static State& of(const Network& network) {
        if (!network.state_)
            throw Error(Error::Kind::Settings, "This Network has been moved from. Use the one ",
                        "that it was moved to.");
        refuse_after_fork();
        return *network.state_;
    }

    std::mutex mutex;
    const PixelHints pixels;
    Runner runner;
    HostCopies copies;
    std::vector<std::string> warnings;
};

Network::Network(const std::string& model, const NetworkOptions& options) {
    claim_process();
    refuse_unknown_keys(options.settings);
    state_ = std::make_unique<State>(model, options, decoder_options(options));
}

Network::Network(Network&& other) noexcept = default;

Network& Network::operator=(Network&& other) noexcept {
    Network replaced(std::move(other));
    state_.swap(replaced.state_);
    return *this;
}

Network::~Network() {
    if (is_forked())
        abandon(state_);
}

Results Network::run(const Image& image) {
    State& state = State::of(*this);
    check_image(image);
    const std::lock_guard lock(state.mutex);
    return state.runner.run(whole_picture(image), state.pixels);
}

Outputs Network::infer(const Image& image) {
    State& state = State::of(*this);
    check_image(image);
    const std::lock_guard lock(state.mutex);
    Outputs outputs = state.runner.infer(whole_picture(image), state.pixels);
    state.copies.take_over(outputs);
    return outputs;
}

std::vector<std::string> Network::warnings() const {
    State& state = State::of(*this);
    const std::lock_guard lock(state.mutex);
    for (std::string& warning : state.runner.take_warnings())
        state.warnings.push_back(std::move(warning));
    return state.warnings;
}

} // namespace npu
