// SCRFD has distances in strides from each cell's corner: for two anchors at three strides, or for
// one at five.

#include "decoders/faces/faces.h"

namespace npu::faces {

using namespace dense;

Fit fit_scrfd(const ModelFacts& model) {
    const bool has_five = model.outputs.size() % 5 == 0;
    const bool has_landmarks = model.outputs.size() == (has_five ? 15 : 9);
    Fields fields(model);
    Head head;
    for (int stride = 8; stride <= (has_five ? 128 : 32); stride *= 2) {
        Level level = level_for(model.input_size, stride, 0, std::vector<Point>(has_five ? 1 : 2));
        const auto scores = fields.take(level, 1);
        const auto boxes = fields.take(level, 4);
        const auto points = has_landmarks ? fields.take(level, 2 * kLandmarks) : Field();
        if (!scores || !boxes || !points)
            return {};
        std::tie(level.scores, level.boxes, level.points) = std::tie(*scores, *boxes, *points);
        head.levels.push_back(std::move(level));
    }
    if (!fields.are_all_taken())
        return {};

    head.locate = [](const Site& site, Object& face) {
        const auto [x, y] = site.centre();
        const auto at = [&](int side) {
            return site.at(site.level.boxes, side) * site.level.stride.x;
        };
        face.box = {x - at(0), y - at(1), x + at(2), y + at(3)};
        add_landmarks(site, site.level.stride, face);
    };
    // Without landmarks, maps of these sizes may be a YOLO's with other classes.
    const bool is_sure = has_landmarks || (!has_five && model.outputs[0].shape.size() < 4);
    return fit_for(model, std::move(head), is_sure ? Fit::Rank::Evidence : Fit::Rank::OnRequest,
                   "scrfd", {"rgb", "127.5", "1/128", "letterbox"});
}

} // namespace npu::faces
