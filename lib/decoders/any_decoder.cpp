#include "decoders/any_decoder.h"

namespace npu {

Task task_of(const Description& model) {
    if (model.family == Family::Classifier)
        return Task::Classification;
    if (model.family == Family::Embedding)
        return Task::Embedding;
    if (model.family == Family::Segmentation)
        return Task::Segmentation;
    const auto& outputs = model.signature.outputs;
    if (!model.family && !model.head && outputs.size() == 1 && outputs[0].is_vector())
        return model.labels ? Task::Classification : Task::Embedding;
    return Task::Detection;
}

Results AnyDecoder::decode(const Outputs& outputs, const YoloSettings& settings) {
    Results results;
    switch (task_of(*outputs.model)) {
    case Task::Detection:
        return yolo_.results_of(outputs, settings);
    case Task::Classification:
        results.classes = decode_classes(outputs, {});
        break;
    case Task::Embedding:
        results.embeddings.push_back({decode_embedding(outputs, false)});
        break;
    case Task::Segmentation:
        results.segmentations.push_back(segmentation_.decode(outputs, {}));
        break;
    }
    return results;
}

} // namespace npu
