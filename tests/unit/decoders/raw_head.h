#pragma once

#include <algorithm>
#include <random>

#include "model/notes.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {

inline constexpr float kNothing = -8;

inline float logit(float probability) {
    return std::log(probability / (1 - probability));
}

inline std::string assumptions_of(const SyntheticModel& model) {
    return Notes(model.describe(), {}).assumptions;
}

/// One way to cut and store a head.
struct Cut {
    std::vector<int> parts; ///< The channel counts of each level's outputs.
    bool channels_last = false;
    DataType type = DataType::Float32;
    int row_alignment = 1;
    int anchors = 1; ///< Above 1, each part has an axis for them.
};

/// Writes values by level, cell and channel, whichever tensors those end up in.
class RawHead : public SyntheticModel {
public:
    static constexpr Size kInput{160, 96};

    RawHead(const Cut& cut, const std::vector<int>& strides = {8, 16, 32})
        : SyntheticModel(kInput), cut_(cut) {
        std::vector<std::pair<int, int>> order;
        for (const int stride : strides) {
            for (int part = 0; part < static_cast<int>(cut.parts.size()); ++part)
                order.emplace_back(stride, part);
        }
        std::shuffle(order.begin(), order.end(), std::mt19937(order.size()));
        for (const auto& [stride, part] : order) {
            Tensor& tensor = add(
                index(cut.anchors, cut.parts[part], kInput.height / stride, kInput.width / stride),
                cut.type, next_quantization(), cut.row_alignment);
            tensor.fill(kNothing);
            parts_[{stride, part}] = &tensor;
        }
    }

    Tensor& part(int stride, int number) { return *parts_.at({stride, number}); }

    void set(int stride, int column, int row, int channel, float value, int anchor = 0) {
        int number = 0;
        while (channel >= cut_.parts[number])
            channel -= cut_.parts[number++];
        part(stride, number).set(index(anchor, channel, row, column), value);
    }

    /// A side that lies halfway between two bins shares its weight between them.
    void set_distances(int stride, int column, int row, int bins, std::array<float, 4> sides) {
        for (int side = 0; side < 4; ++side) {
            if (bins == 1) {
                set(stride, column, row, side, sides[side]);
                continue;
            }
            set(stride, column, row, side * bins + static_cast<int>(std::floor(sides[side])), 6);
            set(stride, column, row, side * bins + static_cast<int>(std::ceil(sides[side])), 6);
        }
    }

private:
    Dims index(int anchor, int channel, int row, int column) const {
        return cut_.channels_last ? Dims{anchor, row, column, channel}
                                  : Dims{anchor, channel, row, column};
    }

    Quantization next_quantization() const {
        if (cut_.type == DataType::Int32)
            return {1 / 4096.F, 0};
        if (!is_integer(cut_.type))
            return {};
        return {tensors.size() % 2 == 0 ? 1 / 8.F : 1 / 16.F,
                cut_.type == DataType::UInt8 ? 130 : 0};
    }

    Cut cut_;
    std::map<std::pair<int, int>, Tensor*> parts_;
};

inline void put_two_objects(RawHead& head, int bins, int classes) {
    head.set_distances(8, 19, 11, bins, {2, 1.5, 0, 0});
    head.set(8, 19, 11, 4 * bins + classes - 1, logit(0.88F));
    head.set_distances(32, 1, 1, bins, {1, 0.5, 2, 1});
    head.set(32, 1, 1, 4 * bins, logit(0.5F));
}

inline auto are_the_two_objects(int classes) {
    return testing::ElementsAre(is_object(classes - 1, 0.88F, {140, 80, 156, 92}),
                                is_object(0, 0.5F, {16, 32, 112, 80}));
}

/// In cell (4, 2) of stride 16: offsets with sigmoids of 0.75 and 0.5, and sizes of log 3 and 0.
inline void put_anchor_object(RawHead& head, int first_channel, int anchor = 0) {
    int channel = first_channel;
    for (const float value : {logit(0.75F), 0.F, std::log(3.F), 0.F, 0.F, kNothing, 9.F})
        head.set(16, 4, 2, channel++, value, anchor);
}

} // namespace npu::test
