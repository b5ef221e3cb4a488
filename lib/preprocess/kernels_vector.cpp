// The kernels are built from 128-bit blocks, and gain nothing from vectors that are scalable or
// wider than 256 bits. Cores with those also have NEON or AVX2; RISC-V takes the scalar path.
#define HWY_DISABLED_TARGETS                                                                       \
    (HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// This inline function of Highway's depends on the targets above. Unoptimised, the linker would
// take another file's, which picks a target that is not compiled here.
#define GetIndex GetIndexOfPreprocessingTarget

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocess/kernels_vector.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "preprocess/kernels.h"

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

namespace npu::HWY_NAMESPACE {

static const Kernels* target_kernels() {
    return &scalar_kernels();
}

} // namespace npu::HWY_NAMESPACE

#else

#include "preprocess/lanes-inl.h"
#include "preprocess/resample-inl.h"
#include "preprocess/write-inl.h"

namespace npu::HWY_NAMESPACE {

static const Kernels* target_kernels() {
#ifdef NPU_NEON_SHORTCUT
    constexpr auto kShortcut = new_neon_shortcut;
#else
    constexpr auto kShortcut = nullptr;
#endif
    static const Kernels kKernels{hwy::TargetName(HWY_TARGET), choose_resampler, choose_writer,
                                  kShortcut};
    return &kKernels;
}

} // namespace npu::HWY_NAMESPACE

#endif

#if HWY_ONCE
namespace npu {

HWY_EXPORT(target_kernels);

const Kernels& best_kernels() {
#ifdef NPU_THEAD_KERNELS
    if (const Kernels* kernels = thead_kernels())
        return *kernels;
#endif
    return *HWY_DYNAMIC_DISPATCH(target_kernels)();
}

} // namespace npu
#endif
