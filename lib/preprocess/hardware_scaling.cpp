#include "preprocess/hardware_scaling.h"

#include <cmath>

#include "base/log.h"
#include "preprocess/likeness.h"

namespace npu {

namespace {

size_t byte_size_of(const InputFormat& input) {
    const size_t plane = input.row_stride * input.size.height;
    if (input.layout == InputLayout::Planar)
        return (input.channels - 1) * input.plane_stride + plane;
    return input.layout == InputLayout::Packed ? plane : input.plane_stride + plane / 2;
}

} // namespace

std::string HardwareScaling::obstacle_to(const Task& task) {
    if (!failure_.empty())
        return failure_;
    if (!task.frame)
        return "The frames are not in a board's memory. Those of npuvpsssrc are, unless an element "
               "copies them, or their rows are padded and the sink ignores video meta, as "
               "fakesink does. Widths that are multiples of 64, or of 16 on HiSilicon, have no "
               "padding.";
    if (task.tensor.physical == 0)
        return "The model's input is not in the board's memory.";
    if (!task.placement.turn.is_none())
        return "The board's scaler cannot turn frames.";
    if (!scaler_)
        scaler_ = task.frame->board().make_scaler();
    return scaler_->obstacle(task.frame->layout(), task.input, task.pixels, task.tensor);
}

HardwareScaling::Outcome HardwareScaling::fill(const Task& task, const ScalerPolicy& policy,
                                               Preprocessor& cpu) {
    const bool is_demanded = policy.choice == ScalerChoice::Hardware;
    if (policy.choice == ScalerChoice::Cpu || (!task.frame && !is_demanded))
        return Outcome::Untouched;

    const std::string obstacle = obstacle_to(task);
    if (!obstacle.empty()) {
        if (is_demanded)
            throw Error(Error::Kind::Settings, obstacle, " Set scaler to auto.");
        if (logged_ != obstacle)
            NPU_LOG(Info, "The CPU prepares the input. ", obstacle);
        logged_ = obstacle;
        return Outcome::Untouched;
    }
    if (!scaler_->reaches(task.placement))
        return Outcome::Untouched;

    try {
        run(task, cpu);
        return Outcome::Filled;
    } catch (const Error& error) {
        scaler_.reset();
        failure_ = error.what();
        if (is_demanded)
            throw Error(error.kind(), failure_, " Set scaler to auto or cpu.");
        policy.warn(failure_ + " The CPU takes over, which is slower.");
        task.frame->board().invalidate(task.tensor.physical, task.tensor.bytes,
                                       byte_size_of(task.input));
        return Outcome::Spoilt;
    }
}

void HardwareScaling::run(const Task& task, Preprocessor& cpu) {
    const board::FrameLayout& layout = task.frame->layout();
    const std::tuple formats{layout.format, layout.colorimetry, layout.stored, task.input,
                             task.pixels};
    if (!(formats_ == formats)) {
        formats_ = formats;
        proofs_ = {};
    }

    board::Board& board = task.frame->board();
    const size_t size = byte_size_of(task.input);
    // The accelerator's run flushes the cache, which would then overwrite the scaler's work.
    if (task.is_in_cache)
        board.flush(task.tensor.physical, task.tensor.bytes, size);
    scaler_->run(*task.frame, task.placement, task.pixels, task.input, task.tensor);

    Proof& proof = proofs_[task.placement.source.size() == layout.stored ? 0 : 1];
    if (proof.is_given || proof.runs_until_check-- > 0)
        return;
    std::vector<std::byte> expected(size);
    fill_padding(task.placement.target, task.pixels, task.input, expected.data());
    cpu.run(task.frame->image(), task.placement, task.pixels, task.input, expected.data());
    board.invalidate(task.tensor.physical, task.tensor.bytes, size);
    const Likeness likeness =
        compare_inputs(expected.data(), task.tensor.bytes, task.input, task.pixels);
    NPU_LOG(Info, "The board's scaler differs from the CPU by ", likeness.mean_error, " levels.");
    if (!likeness.agrees)
        throw Error(Error::Kind::Runtime, "The board's scaler gives another picture than the CPU, ",
                    "by ", std::lround(likeness.mean_error), " levels on average. Please report ",
                    "it, with the output of gst-npu devices --self-test.");
    proof.is_given = likeness.is_telling;
    constexpr int kLongestPause = 1 << 14;
    proof.pause = std::min(proof.pause * 4, kLongestPause);
    proof.runs_until_check = proof.pause;
}

} // namespace npu
