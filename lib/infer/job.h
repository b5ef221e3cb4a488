#pragma once

#include <functional>

#include "infer/regions.h"
#include "infer/stage.h"
#include "npu/image.h"
#include "preprocess/hardware_scaling.h"
#include "preprocess/warp.h"

namespace npu {

/// A frame whose pixels are mapped only if they are needed.
struct Picture {
    Rect visible; ///< In stored pixels.
    double pixel_aspect = 1;
    std::function<const Image&()> pixels;
    Turn upright{}; ///< Makes the stored picture the one that a viewer sees.
    const board::Frame* on_board =
        nullptr; ///< The same pixels, if a board's hardware can read them.

    /// From stored pixels to those of the visible picture.
    Placement within(Placement placement) const {
        placement.source.x -= visible.x;
        placement.source.y -= visible.y;
        return placement;
    }
};

struct JobSettings {
    PixelHints overrides;
    RegionSettings regions;
    std::shared_ptr<const ScalerPolicy> scaler;
};

/// How many jobs of a stream wait with no slot.
using Backlog = std::atomic<int>;

/// How to infer one frame, and perhaps the slot that already holds it. Copies of a frame share it.
class Job {
public:
    /// What is written into an input. The same plan for the same frame gives the same tensor.
    struct Plan {
        std::shared_ptr<const Description> model;
        Placement placement;
        PixelSettings pixels;
        std::shared_ptr<const ScalerPolicy> scaler; ///< Null leaves it to the CPU.
        std::optional<Quad> aligned; ///< In place of the placement: see alignment_for().
    };

    struct Filled {
        Plan plan;
        Slot slot;
        std::chrono::nanoseconds time{};
    };

    /// It counts in `backlog` until it is claimed or dropped.
    explicit Job(std::shared_ptr<const JobSettings> settings, std::optional<Filled> filled = {},
                 std::shared_ptr<Backlog> backlog = {});
    ~Job();

    const JobSettings& settings() const { return *settings_; }

    /// Gives the filled slot to the first caller who uses the model that it was filled for.
    std::optional<Filled> claim(const Description& model) const;

private:
    std::shared_ptr<const JobSettings> settings_;
    std::shared_ptr<const Description> filled_for_;
    mutable std::atomic<bool> claimed_{false};
    mutable std::optional<Filled> filled_;
    std::shared_ptr<Backlog> backlog_;
};

Job::Plan make_plan(const Stage& stage, const Picture& picture, const PixelHints& overrides);

Job::Plan make_plan(const std::shared_ptr<const Description>& model, const Picture& picture,
                    const PixelSettings& pixels, const Region& region);

/// Writes pictures into slots. It serves one thread at a time.
class SlotFiller {
public:
    /// Fills a slot with the whole picture if one is free. If not, the scheduler will.
    std::shared_ptr<const Job> fill_ahead(const Stage& stage, const Picture& picture,
                                          std::shared_ptr<const JobSettings> settings);

    /// Returns the time that it took.
    std::chrono::nanoseconds fill(const Slot& slot, const Job::Plan& plan, const Picture& picture);

private:
    Preprocessor preprocessor_;
    Warper warper_;
    HardwareScaling hardware_;
    std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>(0);
};

} // namespace npu
