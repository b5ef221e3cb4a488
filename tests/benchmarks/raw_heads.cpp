#include "benchmarks/raw_heads.h"

#include <random>

namespace npu::bench {

void require_objects(size_t found, size_t expected) {
    if (found != expected)
        throw Error(Error::Kind::Runtime, "A decoder found ", found, " of ", expected, " objects");
}

test::SyntheticModel raw_heads(DataType type, Layout layout) {
    constexpr int kBoxChannels = 4 * kBins;
    const Quantization quantization{is_integer(type) ? 0.2F : 1};
    test::SyntheticModel model;
    std::mt19937 random(1);
    for (const int side : {80, 40, 20}) {
        const auto add = [&](int channels) {
            return &model.add(layout == Layout::Nchw ? Dims{1, channels, side, side}
                                                     : Dims{1, side, side, channels},
                              type, quantization);
        };
        const bool is_joined = layout == Layout::Joined;
        auto* boxes = add(kBoxChannels + (is_joined ? kClasses : 0));
        auto* classes = is_joined ? boxes : add(kClasses);
        const auto set = [&](int channel, int row, int column, float value) {
            auto* tensor = channel < kBoxChannels ? boxes : classes;
            channel -= tensor == boxes ? 0 : kBoxChannels;
            tensor->set(layout == Layout::Nchw ? Dims{0, channel, row, column}
                                               : Dims{0, row, column, channel},
                        value);
        };

        std::uniform_real_distribution<float> bins(-3, 0);
        std::uniform_real_distribution<float> scores(-20, -6);
        for (int channel = 0; channel < kBoxChannels + kClasses; ++channel) {
            for (int cell = 0; cell < side * side; ++cell)
                set(channel, cell / side, cell % side,
                    channel < kBoxChannels ? bins(random) : scores(random));
        }
        for (int candidate = 0; side == 40 && candidate < kCandidates; ++candidate) {
            const int object = candidate / kCandidatesEach;
            const int down = candidate % kCandidatesEach / 3;
            const int right = candidate % kCandidatesEach % 3;
            const int column = 4 + 10 * object + right;
            int edge = 0;
            for (const int bin : {2 + right, 4 + down, 4 - right, 6 - down})
                set(kBins * edge++ + bin, 20 + down, column, 8);
            set(kBoxChannels + 20 * object, 20 + down, column, 0.2F * (candidate % 8));
        }
    }
    require_objects(model.decode().size());
    return model;
}

} // namespace npu::bench
