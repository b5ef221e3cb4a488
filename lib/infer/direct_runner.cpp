#include "infer/direct_runner.h"

#include "npu/error.h"

namespace npu {

Outputs DirectRunner::run(const Image& image, const PixelHints& overrides) {
    const Picture picture{
        {0, 0, image.size.width, image.size.height}, 1, [&]() -> const Image& { return image; }};
    return run(picture, overrides);
}

Outputs DirectRunner::run(const Picture& picture, const PixelHints& overrides) {
    const auto batch = stage_->pool->try_batch();
    if (!batch)
        throw Error(Error::Kind::Runtime, "All requests of ", stage_->description->path,
                    " are in use. Raise requests, or run fewer pictures at once.");

    const Job::Plan plan = make_plan(*stage_, picture, overrides);
    filler_.fill({batch, 0}, plan, picture);
    batch->request().run(1);

    Outputs outputs{plan.model, {}, plan.placement, batch};
    for (size_t index = 0; index < plan.model->signature.outputs.size(); ++index)
        outputs.tensors.push_back(batch->request().output(index, 0));
    return outputs;
}

} // namespace npu
