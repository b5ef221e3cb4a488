#include "decoders/ssd/detection_output.h"

#include <cmath>

#include "decoders/common/shapes.h"
#include "decoders/registry.h"

namespace npu {

namespace {

enum Column { kPicture, kClass, kScore, kLeft, kTop, kRight, kBottom, kColumns };

/// Rows that are not in use have a picture of -1, or nothing but zeros.
bool is_row(const TensorView& list, int64_t start) {
    const auto at = [&](Column column) { return list.at(start + column); };
    return at(kPicture) == 0 && at(kClass) >= 0 && at(kClass) < kMaxClasses &&
           at(kClass) == std::floor(at(kClass)) && at(kScore) >= 0 && at(kScore) <= 1;
}

class ListDecoder : public Decoder {
public:
    explicit ListDecoder(int first_class) : first_class_(first_class) {}

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        const TensorView& list = outputs.tensors[0];
        const auto [width, height] = outputs.input_size;
        Results results;
        for (int64_t start = 0; start + kColumns <= list.info->element_count(); start += kColumns) {
            const auto at = [&](Column column) { return list.at(start + column); };
            if (!(at(kScore) >= options.least_score() && at(kScore) > 0) || !is_row(list, start) ||
                at(kClass) < first_class_)
                continue;
            const Box box{at(kLeft) * width, at(kTop) * height, at(kRight) * width,
                          at(kBottom) * height};
            results.objects.push_back(
                {{static_cast<int>(at(kClass)) - first_class_, "", at(kScore)},
                 outputs.to_frame(box)});
        }
        return results;
    }

private:
    int first_class_;
};

/// Other lists of seven columns begin with a box, or have one in pixels.
bool trial_agrees(const ModelFacts& model) {
    const auto* tried = model.trial();
    for (int64_t start = 0; tried && start < (*tried)[0].info->element_count(); start += kColumns) {
        const TensorView& list = (*tried)[0];
        if (list.at(start) != -1 && !(is_row(list, start) && list.at(start + kRight) < 4))
            return false;
    }
    return true;
}

} // namespace

Fit fit_detection_output(const ModelFacts& model) {
    const Dims shape = model.outputs.size() == 1 ? model.outputs[0].shape : Dims();
    if (shape.size() != 4 || shape[1] != 1 || shape[3] != kColumns ||
        model.settings.find("columns") || !trial_agrees(model))
        return {};
    Fit fit{Fit::Rank::Evidence};
    fit.settings.set(kFamily.name, "ssd", Source::Shapes);
    fit.settings.set(kResize.name, "stretch", Source::Usual);
    // Class 0 is the background, which a list of names may leave out.
    const std::string first = model.labels.empty() ? "background" : lower_case(model.labels[0]);
    const bool names_background =
        first.find("background") != std::string::npos || first == "unlabeled" || first == "???";
    fit.create = [names_background] {
        return std::make_unique<ListDecoder>(names_background ? 0 : 1);
    };
    return fit;
}

} // namespace npu
