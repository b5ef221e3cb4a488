#include "decoders/segmentation/one_channel.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "decoders/common/at_least.h"

namespace npu {

namespace {

/// Leaves room for a quantiser's rounding.
constexpr float kSlack = 0.05F;

template <typename T>
std::optional<float> copy_as(const PixelMap map, int class_count, uint8_t* ids) {
    const Quantization q = map.tensor.info->quantization;
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x) {
            float value = 0;
            if constexpr (std::is_arithmetic_v<T>)
                value = (static_cast<float>(stored_at<T>(map.tensor.data + map.offset(x, y))) -
                         q.zero_point) *
                        q.scale;
            else
                value = map.tensor.at_byte(map.offset(x, y));
            if (!(value > -kSlack && value < class_count - 1 + kSlack))
                return value;
            const auto id = static_cast<uint8_t>(value + kSlack);
            if (value - id > kSlack)
                return value;
            *ids++ = id;
        }
    }
    return std::nullopt;
}

} // namespace

Content content_of(const PixelMap& map) {
    float least = INFINITY;
    float most = -INFINITY;
    bool all_whole = true;
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x) {
            const float value = map.tensor.at_byte(map.offset(x, y));
            least = std::min(least, value);
            most = std::max(most, value);
            all_whole = all_whole && value == std::trunc(value);
        }
    }
    if (all_whole && least >= 0)
        return most > 1 ? Content::ClassNumbers : Content::ZerosAndOnes;
    return least >= -kSlack && most <= 1 + kSlack ? Content::Probabilities : Content::Logits;
}

bool holds_probabilities(const PixelMap& map) {
    const AtLeast not_too_low(*map.tensor.info, -kSlack);
    const AtLeast perhaps_too_high(*map.tensor.info, 1 + kSlack);
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x) {
            const std::byte* element = map.tensor.data + map.offset(x, y);
            if (not_too_low.passes(element) && !perhaps_too_high.passes(element))
                continue;
            if (const float value = map.tensor.at_byte(map.offset(x, y));
                value < -kSlack || value > 1 + kSlack)
                return false;
        }
    }
    return true;
}

void apply_threshold(const PixelMap& map, float threshold, uint8_t* ids) {
    const AtLeast test(*map.tensor.info, threshold);
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x)
            *ids++ = test.passes(map.tensor.data + map.offset(x, y));
    }
}

std::optional<float> copy_class_numbers(const PixelMap& map, int class_count, uint8_t* ids) {
    std::optional<float> stray;
    with_stored_type(map.tensor.info->type, [&](auto stored) {
        stray = copy_as<decltype(stored)>(map, class_count, ids);
    });
    return stray;
}

} // namespace npu
