#include "preprocess/preprocessor.h"

#include "preprocess/reference.h"

namespace npu {

void Preprocessor::run(const Image& image, const Placement& placement,
                       const PixelSettings& settings, const InputFormat& input, std::byte* tensor) {
    preprocess_reference(image, placement, settings, input, tensor);
}

} // namespace npu
