#include "results/still_results.h"

#include <algorithm>

namespace npu {

namespace {

constexpr float kSameObjectIou = 0.3F;

} // namespace

void StillResults::complete(Results& found, const Stillness& stillness) {
    if (stillness.look == 0)
        return;
    if (!found.stages[0].inferred) {
        if (stillness.look == seen_.look)
            found = results_;
        return;
    }

    // Nothing has moved, so an object that one look misses is most likely still there. Repeating
    // the miss until the next look would end its track.
    std::vector<Object> earlier = std::move(results_.objects);
    earlier.resize(stillness.first_look == seen_.first_look ? found_objects_ : 0);
    results_ = found;
    found_objects_ = found.objects.size();
    for (Object& object : earlier) {
        if (std::none_of(found.objects.begin(), found.objects.end(), [&](const Object& other) {
                return iou(object.box, other.box) > kSameObjectIou;
            }))
            results_.objects.push_back(std::move(object));
    }
    seen_ = stillness;

    StageReport& report = results_.stages[0];
    report.rested = true;
    report.late_from.reset();
    report.preprocess_time = report.infer_time = report.decode_time = {};
}

} // namespace npu
