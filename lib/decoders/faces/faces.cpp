// Face detectors. Their landmarks are the eyes, the nose and the corners of the mouth, with the one
// at the left of the picture first.

#include "decoders/faces/faces.h"

#include "decoders/common/shapes.h"
#include "decoders/registry.h"

namespace npu {

namespace {

constexpr Choice<Fit (*)(const ModelFacts&)> kFamilies[] = {{"scrfd", faces::fit_scrfd},
                                                            {"yunet", faces::fit_yunet},
                                                            {"retinaface", faces::fit_retinaface},
                                                            {"densebox", faces::fit_densebox}};
constexpr Key kLeastScore = Key::number(kScoreThreshold.name, 0, 1, "0.5", kScoreThreshold.help);

Fit fit(const ModelFacts& model) {
    const std::string wanted = model.settings.text(kFamily.name);
    for (const auto& [family, fit_family] : kFamilies) {
        Fit fit = wanted.empty() || wanted == family ? fit_family(model) : Fit();
        if (fit.rank == Fit::Rank::No)
            continue;
        fit.labels = fit.class_count == 1 ? std::vector<std::string>{"face"} : fit.labels;
        return fit;
    }
    return Fit::no(concat("Its outputs ", shapes_of(model.outputs), " are not those of that face ",
                          "detector with a ", model.input_size,
                          " input. Correct family, or leave it unset."));
}

} // namespace

void faces::add_landmarks(const dense::Site& site, const Point& unit, Object& face) {
    const Point centre = site.centre();
    const dense::Field& points = site.level.points;
    for (int index = 0; index < points.count; index += 2)
        face.keypoints.push_back({{centre.x + site.at(points, index) * unit.x,
                                   centre.y + site.at(points, index + 1) * unit.y}});
}

const DecoderFactory& faces_decoder() {
    static const DecoderFactory factory{kDecoderVersion,
                                        "faces",
                                        fit,
                                        {kScores},
                                        object_options(kLeastScore),
                                        {"scrfd", "yunet", "retinaface", "densebox"}};
    return factory;
}

} // namespace npu
