#pragma once

#include "decoders/segmentation/seg_decoder.h"
#include "decoders/vector_decoders.h"
#include "decoders/yolo/yolo_decoder.h"

namespace npu {

enum class Task { Detection, Classification, Embedding, Segmentation };

/// By the stated family, else by the outputs. A vector is classes only if it has labels.
Task task_of(const Description& model);

/// Decodes whatever a model gives, for callers that have no element to say what that is.
class AnyDecoder {
public:
    Results decode(const Outputs& outputs, const YoloSettings& settings = {});

private:
    YoloDecoder yolo_;
    SegDecoder segmentation_;
};

} // namespace npu
