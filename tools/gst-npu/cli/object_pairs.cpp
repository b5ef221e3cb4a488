#include "cli/object_pairs.h"

namespace npu::cli {

std::vector<ObjectPair> pair_objects(const std::vector<Object>& a, const std::vector<Object>& b) {
    constexpr float kLeastIou = 0.5F;
    std::vector<ObjectPair> pairs;
    std::vector<bool> taken(b.size());
    for (const Object& object : a) {
        ObjectPair best{&object, nullptr, kLeastIou};
        for (size_t index = 0; index < b.size(); ++index) {
            const float overlap = iou(object.box, b[index].box);
            if (!taken[index] && b[index].class_id == object.class_id && overlap >= best.iou)
                best = {&object, &b[index], overlap};
        }
        if (best.b) {
            taken[best.b - b.data()] = true;
            pairs.push_back(best);
        }
    }
    return pairs;
}

} // namespace npu::cli
