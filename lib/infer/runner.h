#pragma once

#include "decoders/decoding.h"
#include "infer/job.h"

namespace npu {

/// It borrows the image.
Picture whole_picture(const Image& image);

/// Runs one request on the caller's thread. `fill` writes its slot, and says where the picture
/// lies. The outputs hold one of the few requests, so read them and let them go.
Outputs run_once(RequestPool& pool, const Description& model,
                 const std::function<Placement(const Slot&)>& fill);

/// Takes single pictures through the steps of a pipeline, on the caller's thread.
class Runner {
public:
    /// `options` are as for Decoding::set_options().
    explicit Runner(std::shared_ptr<const Stage> stage, const Settings& options = {});

    const Stage& stage() const { return *stage_; }
    const Description& model() const { return *stage_->description; }

    Placement fill(const Slot& slot, const Picture& picture, const PixelHints& overrides);
    /// See run_once().
    Outputs infer(const Picture& picture, const PixelHints& overrides = {});
    /// For the outputs of a whole picture.
    Results decode(Outputs outputs, const Size& picture);
    Results run(const Picture& picture, const PixelHints& overrides = {});
    /// What the model finds in one object, cut out as for a second stage.
    Results run_inside(const Object& object, float margin, const Picture& picture,
                       const PixelHints& overrides = {});

    /// Throws now what decoding would throw for the model or the options.
    void expect_decoder() { decoding_.prepare(stage_->description); }
    std::vector<std::string> take_warnings() { return decoding_.take_warnings(); }

    /// Without this, the CPU prepares every picture.
    void use_scaler(const ScalerPolicy& policy) {
        scaler_ = std::make_shared<ScalerPolicy>(policy);
    }

private:
    std::shared_ptr<const Stage> stage_;
    SlotFiller filler_;
    std::shared_ptr<const ScalerPolicy> scaler_;
    Decoding decoding_;
};

} // namespace npu
