// Semantic segmentation: which models it fits.

#include "decoders/common/shapes.h"
#include "decoders/registry.h"
#include "decoders/segmentation/seg_decoder.h"

namespace npu {

namespace {

/// The coarser grids of detectors would pass for maps too.
constexpr int kCoarsestStride = 8;

/// Depth is positive everywhere. A mask's logits are not, on a picture that shows nothing.
bool looks_like_depth(const PixelMap& map) {
    if (content_of(map) != Content::Logits)
        return false;
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x) {
            if (map.at(x, y, 0) < 0)
                return false;
        }
    }
    return true;
}

Fit fit(const ModelFacts& model) {
    const bool is_stated = model.settings.text(kFamily.name) == segmentation_decoder().name;
    const std::string task = task_of(model);
    if (!is_stated && !task.empty() && task.find("sem") != 0 && task.find("seg") != 0)
        return Fit::no(concat("Its metadata says task=", task, ", which is no segmentation and is ",
                              "not supported. A program can read it with Frame::tensors()."),
                       task == "depth" ? Fit::Rank::Almost : Fit::Rank::No);

    const auto map_of = [&](const TensorView& tensor) {
        return PixelMap::of(tensor, model.input_size, model.has_channels_last);
    };
    const auto is_fine_map = [&](const TensorInfo& output) {
        const auto map = map_of({&output});
        return map && kCoarsestStride * map->size.width >= model.input_size.width;
    };
    bool is_likely = !model.outputs.empty() &&
                     std::all_of(model.outputs.begin(), model.outputs.end(), is_fine_map);
    if (is_likely && !is_stated && !model.settings.find(kScores.name) &&
        model.outputs.size() == 1 && map_of({model.outputs.data()})->channels == 1 &&
        model.trial()) {
        const auto map = map_of(model.trial()->front());
        is_likely = map && !looks_like_depth(*map);
    }

    Fit fit{is_likely ? Fit::Rank::Fallback : Fit::Rank::OnRequest};
    fit.finds_objects = false;
    fit.create = [model] { return std::make_unique<SegDecoder>(model); };
    return fit;
}

} // namespace

const DecoderFactory& segmentation_decoder() {
    static const DecoderFactory factory{
        kDecoderVersion, "segmentation", fit, {kScores}, {kMaskThreshold, kBackground, kMapOutput}};
    return factory;
}

} // namespace npu
