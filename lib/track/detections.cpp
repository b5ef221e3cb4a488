#include "track/detections.h"

#include "media/box_math.h"

namespace npu {

namespace {

/// A ratio, so that it suits a model whose true objects score 0.4 as well as one with 0.9.
constexpr float kMuchWeaker = 0.75F;
constexpr float kEchoShare = 0.3F;

std::vector<BoxIndex::Entry> entries_of(const std::vector<Object>& objects) {
    std::vector<BoxIndex::Entry> entries;
    entries.reserve(objects.size());
    for (const Object& object : objects)
        entries.push_back({object.box, static_cast<int>(entries.size())});
    return entries;
}

} // namespace

bool Detection::is_echo() const {
    return overshadowed > kEchoShare;
}

Detections::Detections(const std::vector<Object>& objects, const Size& frame)
    : frame_(frame), index_(entries_of(objects)) {
    all_.reserve(objects.size());
    for (const Object& object : objects) {
        Detection found{{object.box, frame}, object.class_id, std::clamp(object.score, 0.0F, 1.0F)};
        if (!object.embeddings.empty())
            found.look = Look(object.embeddings.front().values);
        have_looks_ |= found.look.is_known();

        if (object.score < kMuchWeaker * objects.front().score) {
            for (const int index : near(object.box)) {
                const Object& other = objects[index];
                if (other.class_id == object.class_id && object.score < kMuchWeaker * other.score)
                    found.overshadowed =
                        std::max(found.overshadowed, share_covered(object.box, other.box));
            }
        }
        all_.push_back(std::move(found));
    }
}

const std::vector<int>& Detections::near(const Box& box) const {
    index_.find(box, near_);
    return near_;
}

} // namespace npu
