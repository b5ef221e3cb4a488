#pragma once

#include "dump/dump.h"
#include "infer/model_plan.h"
#include "infer/runner.h"
#include "model/introspection.h"

namespace npu {

/// Runs a model and shows its tensors: the input, the inner layers in order, and the outputs.
class Recorder {
public:
    /// The view is valid during the call only. NV12 and NV21 show as rows: [1, height * 3/2,
    /// width].
    using Visitor = std::function<void(TensorRole, const TensorView&)>;

    /// Loads the model, and with `inner_layers` loads it a second time to trace them.
    Recorder(const StageSettings& settings, bool inner_layers,
             const Settings& decoder_options = {});

    const ModelPlan& plan() const { return plan_; }
    Runner& runner() { return runner_; }
    const Description& model() const { return runner_.model(); }
    /// False if none were asked for, or the backend cannot give them.
    bool traces_layers() const { return tracer_ != nullptr; }

    /// The outputs hold one of the stage's few requests, so decode them and let them go.
    Outputs run(const Picture& picture, const PixelHints& overrides, const Visitor& visit);
    /// For an input that is already quantised, without padding. `origin` begins any error.
    Outputs run(std::string_view raw_input, const std::string& origin, const Visitor& visit);

private:
    Outputs record(const std::function<Placement(const Slot&)>& fill, const Visitor& visit);

    ModelPlan plan_;
    Runner runner_;
    std::unique_ptr<LayerTracer> tracer_;
};

} // namespace npu
