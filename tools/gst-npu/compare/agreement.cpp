#include "compare/agreement.h"

#include <algorithm>
#include <cmath>

#include "cli/object_pairs.h"

namespace npu::cli {

Agreement Agreement::between(const Results& a, const Results& b) {
    Agreement agreement{a.objects.size(), b.objects.size()};
    for (const ObjectPair& pair : pair_objects(a.objects, b.objects))
        agreement += {0, 0, 1, pair.iou, std::abs(pair.a->score - pair.b->score)};
    if (!a.classes.empty() && !b.classes.empty()) {
        agreement.classified = 1;
        agreement.same_class = a.classes[0].class_id == b.classes[0].class_id;
    }
    return agreement;
}

void Agreement::operator+=(const Agreement& other) {
    in_a += other.in_a;
    in_b += other.in_b;
    shared += other.shared;
    iou_sum += other.iou_sum;
    largest_score_gap = std::max(largest_score_gap, other.largest_score_gap);
    classified += other.classified;
    same_class += other.same_class;
}

double Agreement::share() const {
    const size_t all = in_a + in_b + 2 * classified;
    return all > 0 ? 2.0 * (shared + same_class) / all : 1;
}

double Agreement::discord() const {
    return (in_a + in_b - 2 * shared) + (classified - same_class) + largest_score_gap;
}

} // namespace npu::cli
