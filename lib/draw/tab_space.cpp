#include "draw/tab_space.h"

#include <algorithm>
#include <cmath>

namespace npu::draw {

namespace {

/// Only so many of the first are avoided, which keeps the time for a crowd linear.
constexpr size_t kMostAvoided = 64;
/// A tab does not leave a place for hiding this little of objects, so that it seldom jumps.
constexpr float kHarmlessShare = 0.15F;
/// Unreadable text is worse than any hidden object.
constexpr float kCostOfTaken = 100;

/// The sum of the shares of `others` that `rect` covers.
float shares_under(const Rect& rect, const std::vector<Rect>& others) {
    float sum = 0;
    for (const Rect& other : others) {
        const int width =
            std::min(rect.x + rect.width, other.x + other.width) - std::max(rect.x, other.x);
        if (width <= 0)
            continue;
        const int height =
            std::min(rect.y + rect.height, other.y + other.height) - std::max(rect.y, other.y);
        if (height > 0)
            sum += static_cast<float>(width) / other.width * height / other.height;
    }
    return sum;
}

} // namespace

void TabSpace::clear() {
    taken_.clear();
    spared_.clear();
}

void TabSpace::take(const Rect& rect) {
    if (taken_.size() < kMostAvoided)
        taken_.push_back(rect);
}

void TabSpace::spare(const Rect& box) {
    if (spared_.size() < kMostAvoided)
        spared_.push_back(box);
}

TabSpace::Place TabSpace::place(const Canvas& canvas, const Rect& box, Size size) const {
    const int above = box.y - size.height;
    const int below = box.y + box.height;
    const int flush_right = box.x + box.width - size.width;
    const std::pair<int, int> corners[] = {{box.x, above},
                                           {box.x, box.y},
                                           {flush_right, above},
                                           {box.x, below},
                                           {flush_right, below},
                                           {box.x, below - size.height},
                                           {box.x + box.width, box.y},
                                           {box.x - size.width, box.y}};

    Place best;
    float least = INFINITY;
    for (const auto& [x, y] : corners) {
        const Rect rect = canvas.keep_inside({x, y, size.width, size.height});
        const float taken = shares_under(rect, taken_);
        const float cost =
            (taken > 0 ? kCostOfTaken * (1 + taken) : 0) + shares_under(rect, spared_);
        if (cost < least - kHarmlessShare) {
            best = {rect, taken == 0};
            least = cost;
        }
        if (least < kHarmlessShare)
            break;
    }
    return best;
}

} // namespace npu::draw
