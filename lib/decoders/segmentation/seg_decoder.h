#pragma once

#include "base/recycler.h"
#include "decoders/common/shared_keys.h"
#include "decoders/segmentation/one_channel.h"
#include "npu/decoder.h"

namespace npu {

inline constexpr Key kMaskThreshold = Key::number(
    "threshold", 0, 1, "0.5", "The least probability of the foreground in a one-channel mask");
inline constexpr Key kBackground = Key::integer("background", -1, ClassMap::kMaxClasses - 1, "0",
                                                "The class that is not drawn (-1: none)");
inline constexpr Key kMapOutput = Key::integer(
    "output", -1, 255, "-1", "The number of the output to read (-1: the one that fits)");

/// Turns the outputs of a semantic segmentation model into a class map, without the letterbox.
class SegDecoder : public Decoder {
public:
    explicit SegDecoder(ModelFacts model);

    Results decode(const Outputs& outputs, const DecodeOptions& options) override;

private:
    void adopt(const Outputs& outputs, int wanted_output);
    void settle_content(const PixelMap& map);
    void classify(const PixelMap& map, float threshold, uint8_t* ids);

    const ModelFacts model_;
    const std::optional<ScoreKind> scores_;
    std::shared_ptr<Recycler<ClassMap>> pool_ = std::make_shared<Recycler<ClassMap>>();
    std::optional<int> wanted_output_;
    size_t output_ = 0;
    Content content_ = Content::ZerosAndOnes; ///< Stays open until a frame holds other values.
    std::shared_ptr<const std::vector<std::string>> labels_;
};

} // namespace npu
