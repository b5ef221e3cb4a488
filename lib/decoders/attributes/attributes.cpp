// A classifier with several heads, such as a face's age and mood. Each head gives one attribute.

#include "decoders/common/shapes.h"
#include "decoders/common/shared_keys.h"
#include "decoders/common/vectors.h"
#include "decoders/registry.h"

namespace npu {

namespace {

struct Head {
    std::string name;
    std::vector<std::string> choices{};
    float factor = 1; ///< For a head without choices.
};

/// As in "age*100; glasses:no,yes".
std::vector<Head> parse_heads(std::string_view text, std::string_view origin) {
    std::vector<Head> heads;
    for (const auto entry : words(text, ";\n")) {
        const size_t mark = std::min(entry.find_first_of(":*"), entry.size());
        Head& head = heads.emplace_back(Head{std::string(trim(entry.substr(0, mark)))});
        const auto rest = entry.substr(std::min(mark + 1, entry.size()));
        bool is_sound = !head.name.empty();
        if (entry.substr(mark, 1) == "*") {
            const auto numbers = parse_numbers(rest, origin);
            is_sound &= numbers.size() == 1;
            head.factor = numbers.empty() ? 1 : numbers[0];
        } else if (mark < entry.size()) {
            for (const auto choice : words(rest, ","))
                head.choices.emplace_back(choice);
            is_sound &= head.choices.size() > 1;
        }
        if (!is_sound)
            throw Error(Error::Kind::Settings, origin, " has \"", entry, "\". Write each head as ",
                        "NAME, NAME*FACTOR or NAME:CHOICE,CHOICE, with semicolons between them.");
    }
    return heads;
}

std::string check_heads(std::string_view text, std::string_view origin) {
    parse_heads(text, origin);
    return join(words(text, ";\n"), ";");
}

constexpr Key kHeads = Key::text(
    "heads", "What each output means, between semicolons: NAME, NAME*FACTOR or NAME:CHOICE,CHOICE",
    check_heads);

class AttributeDecoder : public Decoder {
public:
    AttributeDecoder(const ModelFacts& model, std::vector<Head> heads)
        : path_(model.path), heads_(std::move(heads)),
          kind_(choice_in(model.settings, kScores.name, kScoreKinds)) {}

    Results decode(const Outputs& outputs, const DecodeOptions& /*options*/) override {
        Results results;
        for (size_t index = 0; index < heads_.size(); ++index)
            results.attributes.push_back(read(heads_[index], outputs.tensors[index]));
        return results;
    }

private:
    Attribute read(const Head& head, const TensorView& tensor) const {
        std::vector<float> values = values_of(tensor, path_);
        if (head.choices.empty()) {
            for (float& value : values)
                value *= head.factor;
            return values.size() == 1 ? Attribute{head.name, values[0]}
                                      : Attribute{head.name, values};
        }
        if (values.size() == 1) {
            const float second = kind_ == ScoreKind::Logits ? sigmoid(values[0]) : values[0];
            values = {1 - second, second};
        } else if (kind_ == ScoreKind::Logits || !sums_to_one(values, *tensor.info)) {
            apply_softmax(values);
        }
        const auto best = std::max_element(values.begin(), values.end());
        return {head.name, head.choices[best - values.begin()], std::clamp(*best, 0.F, 1.F)};
    }

    std::string path_;
    std::vector<Head> heads_;
    std::optional<ScoreKind> kind_;
};

Fit fit(const ModelFacts& model) {
    const auto& outputs = model.outputs;
    if (outputs.empty() ||
        !std::all_of(outputs.begin(), outputs.end(), std::mem_fn(&TensorInfo::is_vector)))
        return Fit::no(concat("That takes one output [1,N] for each head, but the model gives ",
                              shapes_of(outputs), "."));
    std::vector<Head> heads = parse_heads(model.settings.text(kHeads.name), kHeads.name);
    Fit fit{heads.empty() ? Fit::Rank::OnRequest : Fit::Rank::Evidence};
    for (size_t index = 0; fit.rank == Fit::Rank::OnRequest && index < outputs.size(); ++index)
        heads.push_back({outputs[index].name});
    const auto agrees = [](const Head& head, const TensorInfo& output) {
        return head.choices.empty() || std::max<int64_t>(output.element_count(), 2) ==
                                           static_cast<int64_t>(head.choices.size());
    };
    if (!std::equal(heads.begin(), heads.end(), outputs.begin(), outputs.end(), agrees))
        return Fit::no(
            concat("heads is \"", model.settings.text(kHeads.name), "\", but the model gives ",
                   shapes_of(outputs),
                   ". Give a head for each output, and a choice for each of its values."),
            Fit::Rank::Almost);
    fit.finds_objects = false;
    fit.settings.set(kFamily.name, attributes_decoder().name, Source::Shapes);
    fit.create = [model, heads] { return std::make_unique<AttributeDecoder>(model, heads); };
    return fit;
}

} // namespace

const DecoderFactory& attributes_decoder() {
    static const DecoderFactory factory{kDecoderVersion, "attributes", fit, {kHeads, kScores}};
    return factory;
}

} // namespace npu
