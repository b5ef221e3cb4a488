#pragma once

#include "base/parse.h"
#include "boards/board.h"
#include "preprocess/preprocessor.h"

namespace npu {

enum class ScalerChoice { Cpu, Hardware };

inline constexpr Choice<ScalerChoice> kScalerChoices[] = {{"cpu", ScalerChoice::Cpu},
                                                          {"hardware", ScalerChoice::Hardware}};

struct ScalerPolicy {
    std::optional<ScalerChoice> choice; ///< Unset: the hardware, wherever it serves.
    /// Any thread may call it.
    std::function<void(const std::string&)> warn = [](const std::string&) {};
};

/// Lets a board's scaler fill inputs, as long as it agrees with the CPU. For one thread at a time.
class HardwareScaling {
public:
    struct Task {
        const board::Frame* frame; ///< Null if the picture is not in a board's memory.
        const Placement& placement;
        const PixelSettings& pixels;
        const InputFormat& input;
        board::TensorMemory tensor; ///< Its physical address is 0 if it has none.
        bool is_in_cache;           ///< The CPU may have written to the tensor.
    };

    enum class Outcome { Filled, Untouched, Spoilt };

    /// Throws if the policy demands hardware that does not serve.
    Outcome fill(const Task& task, const ScalerPolicy& policy, Preprocessor& cpu);

private:
    /// A flat or grey picture proves little, so checks go on, ever more rarely, until one does.
    struct Proof {
        bool is_given = false;
        int pause = 1;
        int runs_until_check = 0;
    };

    std::string obstacle_to(const Task& task);
    void run(const Task& task, Preprocessor& cpu);

    std::unique_ptr<board::Scaler> scaler_;
    std::optional<std::tuple<PixelFormat, Colorimetry, Size, InputFormat, PixelSettings>> formats_;
    std::array<Proof, 2> proofs_; ///< For whole frames, and for crops.
    std::string failure_;         ///< Of the scaler, which then stays off.
    std::string logged_;
};

} // namespace npu
