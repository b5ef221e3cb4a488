// DenseBox has one level at a stride of 4, with corners in pixels from each cell, and no landmarks.

#include "decoders/faces/faces.h"

namespace npu::faces {

using namespace dense;

Fit fit_densebox(const ModelFacts& model) {
    constexpr int kStride = 4;
    // It comes as blocks of 8 by 8 cells, so the grid may reach past the input.
    constexpr int kBlock = 8 * kStride;
    const auto whole_blocks = [](int side) { return (side + kBlock - 1) / kBlock * kBlock; };
    const Size& input = model.input_size;
    Level level =
        level_for({whole_blocks(input.width), whole_blocks(input.height)}, kStride, 0, {{}});
    Fields fields(model);
    const auto scores = fields.take(level, 2);
    const auto boxes = fields.take(level, 4);
    if (!scores || !boxes || !fields.are_all_taken())
        return {};
    std::tie(level.scores, level.boxes) = std::tie(*scores, *boxes);

    Head head{{level}, true, {}, 1};
    head.locate = [](const Site& site, Object& face) {
        const auto [x, y] = site.centre();
        const auto at = [&](int index) { return site.at(site.level.boxes, index); };
        face.box = {x + at(0), y + at(1), x + at(2), y + at(3)};
    };
    const bool has_its_names = model.outputs[scores->output].name.find("pixel-conv") == 0;
    Fit fit =
        fit_for(model, std::move(head), has_its_names ? Fit::Rank::Evidence : Fit::Rank::OnRequest,
                "densebox", {"bgr", "128", "1", "stretch"});
    fit.settings.set(kScoreThreshold.name, "0.9", Source::Usual);
    fit.settings.set(kIouThreshold.name, "0.3", Source::Usual);
    return fit;
}

} // namespace npu::faces
