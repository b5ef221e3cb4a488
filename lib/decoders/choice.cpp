#include "decoders/choice.h"

#include <algorithm>

#include "base/log.h"
#include "decoders/common/shapes.h"

namespace npu {

namespace {

using Rank = Fit::Rank;

struct Offer {
    KnownDecoder decoder;
    Fit fit;

    std::pair<Rank, bool> standing() const { return {fit.rank, !decoder.file.empty()}; }
};

bool has_family(const DecoderFactory& factory, const std::string& family) {
    const auto families = families_of(factory);
    return std::count(families.begin(), families.end(), family) > 0;
}

Offer ask(const KnownDecoder& decoder, ModelFacts facts) {
    for (const Key& key : decoder.factory->keys) {
        if (*key.initial)
            facts.settings.set(key.name, key.initial, Source::Usual);
    }
    Fit fit = on_behalf_of(decoder, [&] {
        Fit answer = decoder.factory->fit(facts);
        if (answer.rank >= Rank::OnRequest && !answer.create)
            throw Error(Error::Kind::Runtime, "Its Fit has no create function.");
        answer.settings.overlay(checked(pixel_keys(), answer.settings));
        if (!decoder.file.empty() && !answer.settings.find(kFamily.name))
            answer.settings.set(kFamily.name, families_of(*decoder.factory)[0], Source::Shapes);
        return answer;
    });
    NPU_LOG(Debug, "The decoder ", decoder.factory->name,
            fit.rank >= Rank::Fallback ? " fits " : " does not claim ", facts.path, ". ",
            fit.why_not);
    return {decoder, std::move(fit)};
}

std::string why_none_fits(const std::vector<Offer>& offers, const ModelFacts& facts) {
    std::vector<std::string> near_misses;
    for (const Offer& offer : offers) {
        if (offer.fit.rank == Rank::Almost)
            near_misses.push_back(offer.fit.why_not);
        if (offer.fit.rank == Rank::OnRequest && !offer.decoder.file.empty())
            near_misses.push_back(concat("To use ", offer.decoder.file, ", set family=",
                                         offer.fit.settings.text(kFamily.name), "."));
    }
    if (!near_misses.empty())
        return join(near_misses, " ");
    return concat("This kind of model is not supported: no decoder reads the outputs ",
                  shapes_of(facts.outputs), " of a ", facts.input_size, " input. A program can ",
                  "read them with Frame::tensors(), or add a decoder with <npu/decoder.h>.");
}

void choose_by_family(Description& model, const ModelFacts& facts, const std::string& family) {
    for (const KnownDecoder& decoder : all_decoders()) {
        if (!has_family(*decoder.factory, family))
            continue;
        Fit fit = ask(decoder, facts).fit;
        if (fit.rank < Rank::OnRequest)
            throw Error(Error::Kind::Model, "Cannot decode ", model.path, " as ", family,
                        decoder.file.empty() ? "" : " with " + decoder.file, ". ", fit.why_not);
        model.decoder = decoder;
        model.fit = std::move(fit);
        return;
    }
}

void choose_by_rank(Description& model, const ModelFacts& facts) {
    std::vector<Offer> offers;
    for (const KnownDecoder& decoder : all_decoders())
        offers.push_back(ask(decoder, facts));
    std::stable_sort(offers.begin(), offers.end(),
                     [](const Offer& a, const Offer& b) { return a.standing() > b.standing(); });

    std::vector<std::string> best;
    for (const Offer& offer : offers) {
        if (offer.fit.rank < Rank::Fallback || offer.standing() < offers[0].standing())
            break;
        const std::string found = offer.fit.settings.text(kFamily.name);
        best.push_back("family=" +
                       (found.empty() ? families_of(*offer.decoder.factory)[0] : found));
    }
    if (best.empty()) {
        model.why_no_decoder = why_none_fits(offers, facts);
    } else if (best.size() > 1) {
        model.why_no_decoder = concat("Several decoders fit the outputs ", shapes_of(facts.outputs),
                                      " equally. Set ", join(best, " or "), ".");
    } else {
        model.decoder = offers[0].decoder;
        model.fit = std::move(offers[0].fit);
    }
}

const char* element_of(const DecoderFactory& factory) {
    const std::pair<const DecoderFactory*, const char*> elements[] = {
        {&yolo_decoder(), "npuyolodecode"},
        {&classes_decoder(), "npuclassdecode"},
        {&embedding_decoder(), "npuembeddecode"},
        {&segmentation_decoder(), "npusegdecode"}};
    for (const auto& [known, element] : elements) {
        if (known == &factory)
            return element;
    }
    return "npudecode";
}

} // namespace

Description describe_model(std::string path, Signature signature, const Statements& stated,
                           const Trial& trial) {
    Description model(std::move(path), std::move(signature), stated);
    std::optional<std::vector<TensorView>> tried;
    // A decoder may keep the facts, but not the means to run the model.
    const auto try_once = std::make_shared<decltype(ModelFacts::trial)>([&] {
        if (!tried)
            tried = trial.run ? trial.run(model) : std::vector<TensorView>();
        return tried->empty() ? nullptr : &*tried;
    });
    ModelFacts facts = model.facts;
    facts.is_inspected = trial.is_inspection;
    facts.trial = [weak = std::weak_ptr(try_once)] {
        const auto run = weak.lock();
        return run ? (*run)() : nullptr;
    };

    if (const std::string family = stated.settings.text(kFamily.name); !family.empty())
        choose_by_family(model, facts, family);
    else
        choose_by_rank(model, facts);
    model.complete(stated);
    return model;
}

Fit fit_of(const DecoderFactory& wanted, const Description& model) {
    const bool wants_objects = &wanted == &yolo_decoder();
    if (model.decoder.factory == &wanted || (wants_objects && model.finds_objects()))
        return model.fit;

    const char* right_one = element_for(model);
    Fit fit = wants_objects && !right_one ? Fit::no(model.why_no_decoder)
              : wants_objects || model.finds_objects()
                  ? Fit::no(concat("It gives ", shapes_of(model.facts.outputs), "."))
                  : wanted.fit(model.facts);
    if (fit.rank >= Rank::OnRequest)
        return fit;
    throw Error(Error::Kind::Model, "Cannot decode ", model.path, " with ", element_of(wanted),
                ". ", fit.why_not,
                right_one
                    ? concat(" It is a model for ", right_one, ". Use npudecode, which picks ",
                             "the decoder, or correct family.")
                    : "");
}

const char* element_for(const Description& model) {
    return model.decoder.factory ? element_of(*model.decoder.factory) : nullptr;
}

} // namespace npu
