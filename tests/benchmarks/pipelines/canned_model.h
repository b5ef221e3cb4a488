#pragma once

#include <chrono>

#include "support/synthetic_model.h"

namespace npu::test {
class ScratchFile;
}

namespace npu::bench {

/// A YOLOv8 of 640x640 that costs no CPU time: every run gives the same 20 objects, which cover a
/// 16:9 picture in 5 columns and 4 rows.
class CannedModel {
public:
    static constexpr size_t kObjects = 20;

    /// It sleeps through `run_time`, as the CPU does while an accelerator runs.
    explicit CannedModel(std::chrono::microseconds run_time = {});

    /// npupreprocess, npuinfer and npuyolodecode, for a launch line.
    std::string detect() const;
    const test::SyntheticModel::Tensor& output() const { return model_.tensors[0]; }

private:
    std::shared_ptr<const test::ScratchFile> file_;
    test::SyntheticModel model_;
};

} // namespace npu::bench
