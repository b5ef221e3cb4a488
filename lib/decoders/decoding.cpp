#include "decoders/decoding.h"

#include <algorithm>

#include "decoders/common/shared_keys.h"
#include "decoders/foreign_results.h"

namespace npu {

void Decoding::set_options(const Settings& typed) {
    typed_ = typed;
    options_.reset();
}

void Decoding::prepare(const std::shared_ptr<const Description>& model) {
    if (model != model_)
        adopt(model);
    if (!options_)
        read_options();
}

void Decoding::adopt(const std::shared_ptr<const Description>& model) {
    model_.reset();
    if (!wanted_ && !model->decoder.factory)
        throw Error(Error::Kind::Model, "Cannot decode ", model->path, ". ", model->why_no_decoder);
    fit_ = wanted_ ? fit_of(*wanted_, *model) : model->fit;
    source_ = !wanted_ || fit_.finds_objects ? model->decoder : KnownDecoder{wanted_};
    decoder_ = on_behalf_of(source_, [&] {
        auto made = fit_.create();
        if (!made)
            throw Error(Error::Kind::Runtime, "Its create function gives null.");
        return made;
    });
    options_.reset();
    has_told_of_least_score_ = has_told_of_alignment_ = false;
    model_ = model;
}

void Decoding::read_options() {
    Keys keys = source_.factory->options;
    add_keys(keys, object_options());
    DecodeOptions options;
    Settings& settings = options.settings = checked(keys, typed_);
    for (const Key& key : keys) {
        if (*key.initial)
            settings.set(key.name, key.initial, Source::Usual);
        // A model may bring thresholds of its own.
        if (const Setting* own = fit_.finds_objects ? model_->settings.find(key.name) : nullptr;
            own && !typed_.find(key.name))
            settings.set(key.name, own->text, own->source);
    }
    options.score_threshold = *settings.number(kScoreThreshold.name);
    options.iou_threshold = *settings.number(kIouThreshold.name);
    options.max_detections = *settings.number(kMaxDetections.name);
    options.weak_threshold = weak_threshold_;
    thresholds_.reset();
    if (fit_.finds_objects)
        read_class_options(options);
    options_ = std::move(options);
    list_object_labels();

    const float own = model_->signature.least_score;
    if (options_->score_threshold < own - 1e-6F && !std::exchange(has_told_of_least_score_, true))
        warnings_.push_back(concat("score-threshold is ", options_->score_threshold, ", but ",
                                   model_->path, " itself drops all that scores below ", own,
                                   ". Export it with a lower threshold, or without its NMS."));
}

void Decoding::read_class_options(DecodeOptions& options) {
    options.classes = parse_classes(options.settings.text(kClasses.name), *model_);
    const ClassThresholds thresholds(options.settings.text(kClassThresholds.name),
                                     options.score_threshold, *model_);
    if (!thresholds.names_any())
        return;
    thresholds_ = thresholds;
    options.score_threshold = thresholds.lowest();
    max_detections_ = std::exchange(options.max_detections, kMaxDecodedObjects);
}

void Decoding::list_object_labels() {
    object_labels_.reset();
    if (!fit_.finds_objects || fit_.describes_input)
        return;
    const std::vector<int>& wanted = options_->classes;
    // A module's objects may bring labels of their own.
    int count = model_->labels         ? model_->labels->names.size()
                : source_.file.empty() ? fit_.class_count
                                       : 0;
    // A model that does not say how many classes it has may be asked for any.
    if (!wanted.empty())
        count = std::min(wanted.back(), kMaxClasses) + 1;
    auto labels = std::make_shared<std::vector<std::string>>();
    for (int id = 0; id < count; ++id)
        labels->push_back(is_wanted(id, *options_) ? model_->label_of(id) : "");
    object_labels_ = std::move(labels);
}

void Decoding::name_classes(Results& results) const {
    const auto name = [&labels = model_->labels, this](Classification& found) {
        if (!found.label.empty())
            return;
        if (labels && found.class_id >= static_cast<int>(labels->names.size()))
            throw Error(Error::Kind::Settings, labels->origin, " has ", labels->names.size(),
                        " names, but ", model_->path, " has at least ", found.class_id + 1,
                        " classes. Give one name for each class.");
        found.label = model_->label_of(found.class_id);
    };
    std::for_each(results.objects.begin(), results.objects.end(), name);
    std::for_each(results.classes.begin(), results.classes.end(), name);
}

Results Decoding::decode(const std::shared_ptr<const Description>& model, const Outputs& outputs) {
    prepare(model);
    Results results = on_behalf_of(source_, [&] {
        Results found = decoder_->decode(outputs, *options_);
        if (!source_.file.empty())
            check_foreign_results(found, fit_.class_count);
        return found;
    });
    if (fit_.finds_objects && !fit_.selects_objects)
        selector_.select(results, outputs.placement.source, *options_);
    if (thresholds_)
        thresholds_->apply(results, max_detections_);
    name_classes(results);
    return results;
}

void Decoding::check_alignment(const Region& region) {
    const size_t needed = points_for(model_->alignment);
    if (needed == 0 || region.parent_points.size() == needed ||
        std::exchange(has_told_of_alignment_, true))
        return;
    warnings_.push_back(
        concat(model_->path, " needs each object aligned by ", needed, " points, but ",
               region.kind == Region::Kind::Object
                   ? concat("one has ", region.parent_points.size(),
                            ". Put a model that finds them before it")
                   : "it gets whole pictures. Set regions=objects behind a model that finds them",
               ", or set align=none if its input is straight already."));
}

Results Decoding::decode(const FrameOutputs& outputs) {
    prepare(outputs.model);
    Results results = assembler_.decode(
        outputs, [&](const Outputs& part) { return decode(outputs.model, part); });
    results.stages[0].object_labels = object_labels_;
    if (source_.factory != &embedding_decoder() && source_.file.empty())
        results.stages[0].embedding_model = 0;
    for (const FrameOutputs::Part& part : outputs.parts)
        check_alignment(part.region);
    return results;
}

} // namespace npu
