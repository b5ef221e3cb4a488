#include "npu/network.h"

#include <mutex>

#include "results/object_ids.h"
#include "decoders/any_decoder.h"
#include "decoders/assembler.h"
#include "embed/process_claim.h"
#include "infer/direct_runner.h"

namespace npu {

namespace {

template <typename T>
T within(T value, T least, T most, const char* name) {
    if (!(value >= least && value <= most))
        throw Error(Error::Kind::Settings, name, " is ", value, ". Use a number from ", least,
                    " to ", most, ".");
    return value;
}

StageSettings stage_settings(const std::string& model, const NetworkOptions& options) {
    StageSettings settings;
    settings.model = model;
    settings.backend = options.backend;
    settings.family = options.family;
    settings.labels = options.labels;
    settings.anchors = options.anchors;
    settings.input_size = options.input_size;
    settings.threads = within(options.threads, 0, 256, "threads");
    settings.requests = 1;
    return settings;
}

YoloSettings yolo_settings(const NetworkOptions& options) {
    YoloSettings settings;
    settings.score_threshold = within(options.score_threshold, 0.F, 1.F, "score_threshold");
    settings.iou_threshold = within(options.iou_threshold, 0.F, 1.F, "iou_threshold");
    settings.max_detections =
        within(options.max_detections, 1, Assembler::kMaxObjects, "max_detections");
    settings.classes = options.classes;
    return settings;
}

} // namespace

struct Network::State {
    State(const std::string& model, const NetworkOptions& options)
        : settings(yolo_settings(options)), runner(open_stage(stage_settings(model, options))) {}

    static State& of(const Network& network) {
        if (!network.state_)
            throw Error(Error::Kind::Settings, "This Network has been moved from. Use the one ",
                        "that it was moved to.");
        refuse_after_fork();
        return *network.state_;
    }

    std::mutex mutex;
    YoloSettings settings;
    DirectRunner runner;
    AnyDecoder decoder;
};

Network::Network(const std::string& model, const NetworkOptions& options) {
    claim_process();
    state_ = std::make_unique<State>(model, options);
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
    Results results = state.decoder.decode(state.runner.run(image), state.settings);
    number_objects(results.objects);
    return results;
}

std::vector<std::string> Network::warnings() const {
    const Description& model = *State::of(*this).runner.stage().description;
    std::vector<std::string> all = model.warnings;
    for (const std::string& assumption : model.assumptions)
        all.push_back(concat("Assumed for ", model.path, ": ", assumption, "."));
    return all;
}

} // namespace npu
