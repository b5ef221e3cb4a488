#pragma once

#include "base/recycler.h"
#include "npu/segmentation.h"
#include "decoders/segmentation/one_channel.h"
#include "model/outputs.h"

namespace npu {

struct SegSettings {
    float threshold = 0.5F; ///< The probability from which a one-channel mask is class 1.
    int background = 0;     ///< -1 for none.
    int output = -1;        ///< -1 for the only one that fits.
};

/// Turns the outputs of a semantic segmentation model into a class map, without the letterbox.
class SegDecoder {
public:
    Segmentation decode(const Outputs& outputs, const SegSettings& settings);

private:
    void adopt(const Outputs& outputs, int wanted_output);
    void settle_content(const PixelMap& map);
    void classify(const PixelMap& map, float threshold, uint8_t* ids);

    std::shared_ptr<Recycler<ClassMap>> pool_ = std::make_shared<Recycler<ClassMap>>();
    std::shared_ptr<const Description> model_;
    int wanted_output_ = -1;
    size_t output_ = 0;
    Content content_ = Content::ZerosAndOnes; ///< Stays open until a frame holds other values.
    std::shared_ptr<const std::vector<std::string>> labels_;
};

} // namespace npu
