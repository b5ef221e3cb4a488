#pragma once

#include "error.h"
#include "outputs.h"
#include "raw_image.h"
#include "results.h"
#include "settings.h"

namespace npu {

/// As the properties of npudetect. Empty or 0 leaves it to the model.
struct NetworkOptions {
    std::string backend;
    std::string family;
    std::string labels; ///< A file.
    std::string anchors;
    std::string input_size;
    int threads = 0;

    float score_threshold = 0.25F;
    float iou_threshold = 0.45F;
    int max_detections = 300;
    std::string classes;

    /// Any other property about the model, its pixels or its decoder: set("resize", "stretch").
    Settings settings{};
};

/// Runs a model on single images, with no GStreamer. Failures are thrown as Error, and so is any
/// use after a move, or in the child of a fork().
class Network {
public:
    explicit Network(const std::string& model, const NetworkOptions& options = {});
    Network(Network&& other) noexcept;
    Network& operator=(Network&& other) noexcept;
    ~Network();

    /// Any size and format. Calls from several threads take turns.
    Results run(const Image& image);
    /// The raw outputs, also of a model that no decoder reads. They are a copy, and may be kept.
    Outputs infer(const Image& image);

    /// What had to be assumed about the model, and what looks wrong with it.
    std::vector<std::string> warnings() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace npu
