#include "inspect/settings.h"

#include <algorithm>
#include <iomanip>

#include "dump/dump.h"
#include "model/input_format.h"

namespace npu::cli {

namespace {

struct Provenance {
    Source source;
    const char* origin;
};

constexpr Provenance kInModel{Source::Read, "the model"};
constexpr Provenance kInShapes{Source::Read, "the shapes"};
constexpr Provenance kCompiledIn{Source::Read, "compiled in"};
constexpr Provenance kCustom{Source::Assumed, "usual for such a model"};

class Collector {
public:
    explicit Collector(const ModelPlan& plan) : plan_(plan) {}

    /// The strongest source for which `states` holds, or else `otherwise`.
    template <typename States>
    Provenance find(States states, Provenance otherwise) const {
        const std::pair<const Hints*, Provenance> sources[] = {
            {&plan_.in_settings, {Source::Given, "an option"}},
            {&plan_.in_side_file, {Source::Given, "the .modelinfo"}},
            {&plan_.in_model, kInModel},
            {&plan_.in_original, {Source::Read, "the original"}},
        };
        for (const auto& [hints, provenance] : sources) {
            if (states(*hints))
                return provenance;
        }
        return otherwise;
    }

    template <typename T>
    Provenance of(std::optional<T> Hints::*field, Provenance otherwise) const {
        return find([&](const Hints& hints) { return (hints.*field).has_value(); }, otherwise);
    }

    template <typename T>
    Provenance of(std::optional<T> PixelHints::*field) const {
        return find([&](const Hints& hints) { return (hints.pixels.*field).has_value(); }, kCustom);
    }

    void add(const char* key, Setting::Value value, Provenance from) {
        settings_.push_back({key, std::move(value), from.source, from.origin});
    }

    std::vector<Setting> take() { return std::move(settings_); }

private:
    const ModelPlan& plan_;
    std::vector<Setting> settings_;
};

/// Shapes settle a key unless an assumption names it.
Provenance by_shapes(const Description& model, std::string_view key) {
    for (const std::string& assumption : model.assumptions) {
        const auto keys = words(std::string_view(assumption).substr(assumption.rfind('(')), "(), ");
        if (std::count(keys.begin(), keys.end(), key) > 0)
            return {Source::Assumed, "likeliest for the shapes"};
    }
    return kInShapes;
}

std::vector<float> anchors_of(const Head& head) {
    std::vector<float> anchors;
    for (const Grid& grid : head.grids) {
        const float unit = head.family == Family::Yolov2 ? grid.stride : 1;
        anchors.insert(anchors.end(), {grid.anchor_width / unit, grid.anchor_height / unit});
    }
    return anchors;
}

void add_head(Collector& all, const Description& model, const Head& head) {
    all.add(
        "family",
        name_in(kFamilies, head.yolo26_formulas && !model.family ? Family::Yolo26 : head.family),
        all.of(&Hints::family, by_shapes(model, "family")));
    if (head.class_count > 0)
        all.add("class-count", head.class_count,
                all.of(&Hints::class_count, by_shapes(model, "class-count")));
    all.add("task", name_in(kTasks, head.extras), all.of(&Hints::extras, by_shapes(model, "task")));
    if (head.extras == Extras::Keypoints)
        all.add("keypoints", concat(head.keypoints.count, "x", head.keypoints.values),
                all.of(&Hints::keypoints, kCustom));
    if (head.coding == BoxCoding::AnchorExp || head.coding == BoxCoding::AnchorSquared)
        all.add("anchors", anchors_of(head), all.of(&Hints::anchors, kCustom));
    all.add("scores", name_of(head.scores),
            all.of(&Hints::scores, head.scores_assumed ? kCustom : kInShapes));
    if (const char* coordinates = coordinates_of(head))
        all.add("coordinates", coordinates, all.of(&Hints::normalized_boxes, kCustom));
}

std::vector<float> channels_of(const std::array<float, 3>& values) {
    const bool alike = values[0] == values[1] && values[1] == values[2];
    return {values.begin(), values.begin() + (alike ? 1 : 3)};
}

} // namespace

const char* name_of(ScoreKind kind) {
    return kind == ScoreKind::Logits ? "logits" : "probabilities";
}

const char* coordinates_of(const Head& head) {
    if (head.coding != BoxCoding::CentreSize && head.coding != BoxCoding::Corners)
        return nullptr;
    return head.normalized_boxes ? "normalized" : "pixels";
}

std::string decimal(float number) {
    // Adding 0 turns -0 into 0.
    return concat(std::setprecision(7), number + 0.F);
}

std::string Setting::text() const {
    if (const auto* numbers = std::get_if<std::vector<float>>(&value)) {
        std::vector<std::string> texts(numbers->size());
        std::transform(numbers->begin(), numbers->end(), texts.begin(), decimal);
        return join(texts, ",");
    }
    if (const auto* names = std::get_if<std::vector<std::string>>(&value))
        return join(*names, ", ");
    const auto* number = std::get_if<int>(&value);
    return number ? concat(*number) : std::get<std::string>(value);
}

std::vector<Setting> output_settings(const ModelPlan& plan, const Description& model) {
    Collector all(plan);
    if (model.head)
        add_head(all, model, *model.head);
    if (!model.head && model.family)
        all.add("family", name_in(kFamilies, *model.family), all.of(&Hints::family, kInShapes));
    if (!model.head && model.scores)
        all.add("scores", name_of(*model.scores), all.of(&Hints::scores, kCustom));
    if (model.labels)
        all.add("names", model.labels->names,
                all.of(&Hints::labels, {Source::Assumed, "COCO has as many"}));
    return all.take();
}

std::vector<Setting> input_settings(const ModelPlan& plan, const Description& model) {
    Collector all(plan);
    const bool is_fixed =
        picture_size_in(plan.described.input.shape, model.input.layout).has_value();
    all.add("input-size", concat(model.input.size),
            is_fixed ? kInShapes : all.of(&Hints::input_size, kCustom));
    all.add("layout", name_in(kInputLayouts, model.input.layout),
            model.signature.layout ? kInModel : all.of(&Hints::layout, kInShapes));

    const PixelSettings& pixels = model.pixels;
    const bool is_raw = model.signature.takes_raw_pixels;
    if (model.input.channels == 3)
        all.add("color-order", name_in(kColorOrders, pixels.color_order),
                is_raw ? kCompiledIn : all.of(&PixelHints::color_order));
    all.add("mean", channels_of(pixels.mean), is_raw ? kCompiledIn : all.of(&PixelHints::mean));
    all.add("scale", channels_of(pixels.scale), is_raw ? kCompiledIn : all.of(&PixelHints::scale));
    all.add("resize", name_in(kResizeModes, pixels.resize), all.of(&PixelHints::resize));
    if (pixels.resize != ResizeMode::Stretch && pixels.resize != ResizeMode::Crop)
        all.add("pad-value", pixels.pad_value, all.of(&PixelHints::pad_value));
    return all.take();
}

} // namespace npu::cli
