#include "infer/trial_run.h"

#include <random>

#include "base/log.h"
#include "infer/runner.h"

namespace npu {

namespace {

constexpr Size kPictureSize{24, 24};

/// Soft, dark blotches once they are scaled up. A plain picture would give each cell one value.
std::vector<uint8_t> test_pixels() {
    std::minstd_rand random; // NOLINT(cert-msc51-cpp,cert-msc32-c): the same picture each time.
    std::vector<uint8_t> pixels(size_t{3} * kPictureSize.width * kPictureSize.height);
    for (uint8_t& pixel : pixels)
        pixel = 32 + random() % 64;
    return pixels;
}

} // namespace

std::vector<TensorView> TrialRun::operator()(const Description& model) {
    NPU_LOG(Info, "Running ", model.path, " on a test picture, to see what its outputs are.");
    std::vector<uint8_t> pixels = test_pixels();
    const Image image{PixelFormat::RGB,
                      kPictureSize,
                      {Plane{pixels.data(), ptrdiff_t{3} * kPictureSize.width}},
                      {}};

    const Picture picture = whole_picture(image);
    const Size& input = model.input.size;
    const Placement placement{picture.visible, {0, 0, input.width, input.height}};
    const std::shared_ptr<const Description> borrowed(std::shared_ptr<void>(), &model);
    outputs_ = run_once(*pool_, model, [&](const Slot& slot) {
        SlotFiller().fill(
            slot, {borrowed, placement, model.harmless_pixels(), nullptr, std::nullopt}, picture);
        return placement;
    });
    return outputs_.tensors;
}

} // namespace npu
