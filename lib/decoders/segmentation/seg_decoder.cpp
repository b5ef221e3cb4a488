#include "decoders/segmentation/seg_decoder.h"

#include <algorithm>
#include <cmath>

#include "decoders/segmentation/argmax.h"
#include "model/labels.h"

namespace npu {

namespace {

using Names = std::vector<std::string>;

std::string shapes_of(const Outputs& outputs) {
    Names shapes;
    for (const TensorView& tensor : outputs.tensors)
        shapes.push_back(to_string(tensor.info->shape));
    return join(shapes, " ");
}

std::optional<PixelMap> find_map(const ModelFacts& model, const Outputs& outputs, size_t output) {
    if (output >= outputs.tensors.size())
        return std::nullopt;
    return PixelMap::of(outputs.tensors[output], model.input_size, model.has_channels_last);
}

PixelMap map_in(const ModelFacts& model, const Outputs& outputs, size_t output) {
    const auto map = find_map(model, outputs, output);
    if (!map)
        throw Error(Error::Kind::Model, model.path, " gives ", shapes_of(outputs), ", and output ",
                    output, " of these is not a map of its ", model.input_size, " input. Use a ",
                    "model that gives [1,classes,H,W] or [1,H,W,classes], or correct output.");
    if (map->channels > ClassMap::kMaxClasses)
        throw Error(Error::Kind::Model, model.path, " gives ", map->channels, " classes a pixel. ",
                    "Use a model with at most ", ClassMap::kMaxClasses, ".");
    return *map;
}

size_t choose_output(const ModelFacts& model, const Outputs& outputs) {
    std::vector<size_t> maps;
    std::vector<size_t> numbered;
    std::vector<size_t> blank;
    bool has_class_scores = false;
    for (size_t output = 0; output < outputs.tensors.size(); ++output) {
        const auto map = find_map(model, outputs, output);
        if (!map)
            continue;
        maps.push_back(output);
        has_class_scores |= map->channels > 1;
        const Content content = map->channels == 1 ? content_of(*map) : Content::Logits;
        if (content <= Content::ClassNumbers)
            (content == Content::ClassNumbers ? numbered : blank).push_back(output);
    }
    // Beside class scores, a blank map may as well be a side output.
    if (numbered.empty() && !has_class_scores)
        numbered = blank;
    // An ArgMax layer often comes with a map of the winning scores.
    if (numbered.size() == 1)
        return numbered[0];
    if (maps.size() > 1)
        throw Error(Error::Kind::Settings, model.path, " gives several maps: ", shapes_of(outputs),
                    ". Set the decoder's output to one of ", join(maps, ", "), ".");
    return maps.empty() ? 0 : maps[0];
}

Names names_of_classes(const ModelFacts& model, int count) {
    if (!model.labels.empty())
        return fit_labels({model.labels, model.labels_origin}, count);
    Names names(count);
    for (int id = 0; id < count; ++id)
        names[id] = concat("class ", id);
    return names;
}

Names names_in_one_channel(const ModelFacts& model, Content content) {
    const size_t given = model.labels.size();
    if (given == 1 && content != Content::ClassNumbers)
        return {"background", model.labels[0]};
    if (content <= Content::ClassNumbers)
        return given > 0 ? model.labels : names_of_classes(model, ClassMap::kMaxClasses);
    return given > 0 ? names_of_classes(model, 2) : Names{"background", "foreground"};
}

/// The cells that any of `pixels` of the input falls in.
Rect cells_under(const Rect& pixels, const Size& input, const Size& grid) {
    const auto down = [](int64_t at, int cells, int size) -> int { return at * cells / size; };
    const auto up = [](int64_t at, int cells, int size) -> int {
        return (at * cells + size - 1) / size;
    };
    const int x = down(pixels.x, grid.width, input.width);
    const int y = down(pixels.y, grid.height, input.height);
    return {x, y, up(pixels.x + pixels.width, grid.width, input.width) - x,
            up(pixels.y + pixels.height, grid.height, input.height) - y};
}

Box box_in_picture(const Rect& cells, const Size& grid, const Outputs& outputs) {
    const Size& input = outputs.input_size;
    const Transform to_input =
        Transform::between({0, 0, grid.width, grid.height}, {0, 0, input.width, input.height});
    const Transform to_picture =
        Transform::between(outputs.placement.target, outputs.placement.source);
    return to_input.then(to_picture)({static_cast<float>(cells.x), static_cast<float>(cells.y),
                                      static_cast<float>(cells.x + cells.width),
                                      static_cast<float>(cells.y + cells.height)});
}

} // namespace

SegDecoder::SegDecoder(ModelFacts model)
    : model_(std::move(model)), scores_(choice_in(model_.settings, kScores.name, kScoreKinds)) {}

void SegDecoder::adopt(const Outputs& outputs, int wanted_output) {
    wanted_output_.reset();
    output_ = wanted_output < 0 ? choose_output(model_, outputs) : wanted_output;
    const int channels = map_in(model_, outputs, output_).channels;
    labels_ = channels > 1 ? std::make_shared<Names>(names_of_classes(model_, channels)) : nullptr;
    content_ = Content::ZerosAndOnes;
    wanted_output_ = wanted_output;
}

void SegDecoder::settle_content(const PixelMap& map) {
    Content content = content_of(map);
    if (scores_)
        content = scores_ == ScoreKind::Logits ? Content::Logits : Content::Probabilities;
    if (!labels_ || content != content_)
        labels_ = std::make_shared<Names>(names_in_one_channel(model_, content));
    content_ = content;
}

void SegDecoder::classify(const PixelMap& map, float threshold, uint8_t* ids) {
    if (map.channels > 1)
        return argmax(map, ids);
    if (content_ == Content::Probabilities) {
        const TensorInfo& tensor = *map.tensor.info;
        // Bytes without a scale can only hold probabilities as 0 to 255.
        if (tensor.type == DataType::UInt8 && tensor.quantization.scale == 1)
            return apply_threshold(map, 255 * threshold, ids);
        if (scores_ || holds_probabilities(map))
            return apply_threshold(map, threshold, ids);
        // The first frames' logits happened to lie between 0 and 1.
        content_ = Content::Logits;
    }
    if (content_ == Content::Logits)
        return apply_threshold(map, std::log(threshold / (1 - threshold)), ids);

    const int count = std::min<int>(labels_->size(), ClassMap::kMaxClasses);
    if (const auto stray = copy_class_numbers(map, count, ids))
        throw Error(Error::Kind::Model, model_.path, " gave ", *stray, " in a map of class ",
                    "numbers from 0 to ", count - 1, ". Give one label for each class; or if the ",
                    "map is a mask, set scores to probabilities or logits in the .modelinfo.");
}

Results SegDecoder::decode(const Outputs& outputs, const DecodeOptions& options) {
    const Settings& settings = options.settings;
    if (const int wanted = *settings.number(kMapOutput.name); wanted != wanted_output_)
        adopt(outputs, wanted);
    const PixelMap whole = map_in(model_, outputs, output_);
    if (whole.channels == 1 && content_ == Content::ZerosAndOnes)
        settle_content(whole);
    if (whole.channels > static_cast<int>(labels_->size()))
        throw Error(Error::Kind::Model, "The outputs of ", model_.path, " changed to ",
                    shapes_of(outputs), ". Export the model with fixed output shapes.");

    const Rect cells = cells_under(outputs.placement.target, model_.input_size, whole.size);
    const auto map = pool_->lend();
    map->size = cells.size();
    map->ids.resize(static_cast<size_t>(cells.width) * cells.height);
    map->labels = labels_;
    map->background = *settings.number(kBackground.name);
    classify(whole.window(cells), *settings.number(kMaskThreshold.name), map->ids.data());
    Results results;
    results.segmentations.push_back({map, box_in_picture(cells, whole.size, outputs)});
    return results;
}

} // namespace npu
