#include <gmock/gmock.h>

#include "base/text.h"
#include "draw/label_cache.h"

namespace npu::draw {
namespace {

using testing::ElementsAre;

constexpr int kMaskBytes = 10'000;

/// Fills each mask with the first byte of its text.
struct RecordingTypesetter : Typesetter {
    Mask render(std::string_view text, const TextStyle& /*style*/) override {
        rendered.emplace_back(text);
        return {{kMaskBytes, 1}, std::vector<uint8_t>(kMaskBytes, text.front())};
    }

    std::vector<std::string> rendered;
};

TEST(LabelCache, ForgetsOnlyTheLeastRecentlyUsed) {
    RecordingTypesetter typesetter;
    LabelCache cache(typesetter, {}, kMaskBytes * 5 / 2);
    for (const char* label : {"a", "b", "a", "b", "a", "c", "a", "c", "b"})
        EXPECT_EQ(cache.get(label).coverage.front(), *label);
    EXPECT_THAT(typesetter.rendered, ElementsAre("a", "b", "c", "b"));
}

TEST(LabelCache, KeepsOneLabelThatExceedsTheBudget) {
    RecordingTypesetter typesetter;
    LabelCache cache(typesetter, {}, 1);
    for (const char* label : {"a", "a", "b"})
        EXPECT_EQ(cache.get(label).coverage.front(), *label);
    EXPECT_THAT(typesetter.rendered, ElementsAre("a", "b"));
}

TEST(LabelCache, CutsHugeLabelsBetweenCharacters) {
    const auto repeated = [](int count) { return join(std::vector<std::string>(count, "猫"), ""); };
    RecordingTypesetter typesetter;
    LabelCache cache(typesetter, {}, 10 * kMaskBytes);
    cache.get(repeated(1000));
    cache.get(repeated(2000));
    EXPECT_THAT(typesetter.rendered, ElementsAre(repeated(LabelCache::kMaxLabelBytes / 3) + "…"));
}

} // namespace
} // namespace npu::draw
